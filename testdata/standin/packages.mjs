// `dsh plugin`: runs pnpm in a profile, and then brings the list of bundles up to date.
import { spawnSync } from 'node:child_process'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { rc8 } from './borrowed.mjs'
import { readExemptions, refusal } from './compatibility.mjs'
import { readIfPresent, withLock } from './files.mjs'
import { anchor, has, SCOPE, templates } from './release.mjs'
import { findPackage } from './resolution.mjs'

/**
 * @param {string} dir
 * @returns {Map<string, string | undefined>} the installed manifest of each dependency
 */
function installedIn(dir) {
  return new Map(Object.keys(rc8.readProfileManifest('dsh', dir).dependencies ?? {}).map((name) => [name, readIfPresent(join(dir, 'node_modules', name, 'package.json'))]))
}

/**
 * @param {string} dir
 * @param {Map<string, unknown>} before
 */
function relist(dir, before) {
  const manifest = rc8.readProfileManifest('dsh', dir)
  const now = Object.keys(manifest.dependencies ?? {})
  const bundles = now.filter((name) => {
    const found = findPackage(dirname(anchor), name) ?? findPackage(dir, name)
    const isBundle = found && rc8.readProfileManifest('dsh', found).dsh?.bundle?.patch !== undefined
    if (!isBundle && !before.has(name)) console.error(`dsh: warning: ${name} declares no dsh.bundle — installed as a plain dependency, not a profile layer`)
    return isBundle
  })
  /** @type {string[]} */
  const listed = manifest.dsh?.profile?.bundles ?? []
  const next = [
    ...listed.filter((name) => bundles.includes(name) || !before.has(name) && !now.includes(name)),
    ...bundles.filter((name) => !listed.includes(name) && !(has.pluginManager && before.has(name))),
  ]
  if (String(next) !== String(listed)) rc8.writeProfileManifest(dir, { ...manifest, dsh: { ...manifest.dsh, profile: { ...manifest.dsh?.profile, bundles: next } } })
}

/**
 * @param {string} dir
 * @param {string[]} args
 */
function runPnpm(dir, args) {
  const before = installedIn(dir)
  const saved = ['package.json', 'pnpm-lock.yaml'].map((name) => ({ file: join(dir, name), text: readIfPresent(join(dir, name)) }))
  const anchored = args.map((argument) => argument.replace(/^(file:|link:)?(\.\.?(?:\/.*)?)$/, (_, protocol = '', path) => protocol + resolve(path)))
  const { status } = spawnSync('pnpm', anchored, { cwd: dir, stdio: 'inherit' })
  if (status !== 0) {
    console.error(`dsh: pnpm failed in profile directory ${dir}`)
    return status ?? 1
  }
  const refusals = [...installedIn(dir)].flatMap(([name, text]) => text && text !== before.get(name) && refusal(JSON.parse(text), readExemptions(dir)) || [])
  if (refusals.length === 0) {
    relist(dir, before)
    return 0
  }
  for (const { file, text } of saved) {
    if (text === undefined) rmSync(file, { force: true })
    else writeFileSync(file, text)
  }
  spawnSync('pnpm', ['install', saved[1].text ? '--frozen-lockfile' : '--config.lockfile=false'], { cwd: dir })
  console.error(`\ndsh: installation rejected: ${refusals.join('\n')}\ndsh: restored package.json, pnpm-lock.yaml, and node_modules.`)
  return 1
}

/**
 * @param {string} name
 * @param {string[]} args
 * @returns {Promise<number>} the exit status
 */
export async function managePlugins(name, args) {
  const dir = rc8.resolveProfileDir(name)
  const manifest = join(dir, 'package.json')
  if (!existsSync(manifest)) {
    rc8.initProfile(dir, templates[name] ?? [`${SCOPE}dsh-base`])
    console.error(`dsh: initialized profile ${name} at ${dir}`)
  }
  return has.pluginManager ? withLock(manifest, () => runPnpm(dir, args)) : runPnpm(dir, args)
}
