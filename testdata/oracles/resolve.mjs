// Imports each name from the web profile of $DSH_HOME, once the Harness has refreshed its links.
// A module made for the test exports its own path as the default.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { anchor, answer, installed } from './installed.mjs'

const { healProfilesModuleFallback, resolveProfileDir } = await installed('dsh-app-boot')

healProfilesModuleFallback(anchor)
const importer = join(resolveProfileDir('web'), 'importer.mjs')
writeFileSync(importer, 'export default (name) => import(name)')
const { default: load } = await import(pathToFileURL(importer).href)

await answer(async (/** @type {string} */ name) => {
  const { default: path } = await load(name)
  return { path: typeof path === 'string' ? path : '' }
})
