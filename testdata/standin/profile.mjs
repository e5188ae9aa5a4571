// Creates and reads a profile, and stacks its layers.
import { existsSync, writeFileSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { dshHomePath, rc8 } from './borrowed.mjs'
import { checkPlatforms, readExemptions, refusal } from './compatibility.mjs'
import { anchor, has, SCOPE, templates } from './release.mjs'

/**
 * @typedef {object} Profile
 * @property {string} dir
 * @property {string[]} bundleDirs
 * @property {object[]} patches
 * @property {boolean} watched Whether the launcher adds the hmr service after the start.
 */

const RETIRED = [`${SCOPE}dsh-experimental-schedule-bundle`]

/**
 * @param {string} file
 * @param {(launcher: string, file: string) => any[] | undefined} [load]
 */
function readPatch(file, load = rc8.loadOverlayPatches) {
  /** @param {any} row */
  function anchorPath(row) {
    if (typeof row.name === 'string' && (isAbsolute(row.name) || /^\.\.?\//.test(row.name))) row.name = pathToFileURL(resolve(dirname(file), row.name)).href
    if (row.group && Array.isArray(row.config)) row.config.forEach(anchorPath)
  }
  const patches = load('dsh', file) ?? []
  if (has.anchoredPaths) for (const patch of patches) patch.insert?.forEach(anchorPath)
  return patches
}

/**
 * @param {string} name
 * @param {string} profileDir
 */
function readBundle(name, profileDir) {
  const dir = rc8.resolveBundleDir('dsh', name, anchor, profileDir)
  const manifest = rc8.readProfileManifest('dsh', dir)
  const bundle = manifest.dsh?.bundle
  if ((has.patchLists ? bundle : bundle?.patch) === undefined) throw new Error(`dsh: profile bundle "${name}" declares no dsh.bundle in its package.json`)
  checkPlatforms(bundle.platforms)
  const reason = refusal(manifest, readExemptions(profileDir))
  if (reason) throw new Error(reason)
  /** @type {string[]} */
  const files = has.patchLists && Array.isArray(bundle.patch) ? bundle.patch : [bundle.patch]
  if (has.patchLists && files.some((file) => typeof file !== 'string')) throw new Error('dsh.bundle.patch must be a file path or a list of file paths')
  return { dir, patches: files.flatMap((file) => readPatch(join(dir, file))) }
}

/**
 * Reads dsh.profile, and makes the changes to it that loading makes.
 * @param {string} name
 * @param {string} dir
 * @returns {{ bundles?: string[], patchReload?: string }}
 */
function updateManifest(name, dir) {
  const manifest = rc8.readProfileManifest('dsh', dir)
  const profile = manifest.dsh?.profile ?? {}
  const before = structuredClone(profile)
  if (has.patchReload && isDeepStrictEqual(profile.bundles, templates[name] ?? [])) profile.patchReload ??= name === 'web' ? 'live' : 'startup'
  if (has.retiredBundles) profile.bundles &&= profile.bundles.filter((/** @type {string} */ bundle) => !RETIRED.includes(bundle))
  if (!isDeepStrictEqual(profile, before)) rc8.writeProfileManifest(dir, manifest)
  return profile
}

/**
 * @param {string} name
 * @param {string[]} overlays
 * @returns {Profile}
 */
export function compose(name, overlays) {
  const dir = rc8.resolveProfileDir(name)
  if (!existsSync(join(dir, 'package.json'))) {
    if (!templates[name]) throw new Error(`dsh: profile "${name}" does not exist; create it with 'dsh plugin --profile ${name} add <package>'`)
    rc8.initProfile(dir, templates[name])
  }
  const { bundles = [], patchReload = 'live' } = updateManifest(name, dir)
  const layers = bundles.flatMap((bundle) => {
    try {
      return [readBundle(bundle, dir)]
    } catch (error) {
      if (!has.skippedBundles) throw error
      console.error(`dsh: skipping profile bundle "${bundle}": ${error}`)
      return []
    }
  })
  const ownPatch = join(dir, 'cordis.patch.yml')
  const patches = [
    ...layers.flatMap((layer) => layer.patches),
    ...existsSync(ownPatch) ? readPatch(ownPatch) : [],
    ...readPatch(dshHomePath('cordis.patch.yml'), rc8.loadOptionalPatches),
    ...overlays.flatMap((file) => readPatch(resolve(file))),
  ]
  writeFileSync(join(dir, 'cordis.yml'), '[]\n')
  return { dir, bundleDirs: layers.map((layer) => layer.dir), patches, watched: !has.hmrRow && (!has.patchReload || patchReload === 'live') }
}
