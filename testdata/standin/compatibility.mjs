// Which packages a release refuses to load.
import { existsSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { rc8, semver } from './borrowed.mjs'
import { isMapping, readIfPresent } from './files.mjs'
import { anchor, has, version } from './release.mjs'
import { findPackage, packageName } from './resolution.mjs'

/** @param {unknown} text */
const isExact = (text) => typeof text === 'string' && semver.valid(text) === text.split('+')[0]

/**
 * @param {string} dir the profile
 * @param {(line: string) => void} warn
 * @returns {string[]} the packages exempted on this version, as name@version
 */
export function readExemptions(dir, warn = () => {}) {
  const file = join(dir, 'compatibility.json')
  let grants
  try {
    grants = JSON.parse(readIfPresent(file) ?? '{}')
    if (!isMapping(grants)) warn(`${file} must map exact package@version keys to DSH version lists; treating the profile as having no exemptions`)
  } catch (error) {
    warn(`${file} is not valid JSON (${error}); treating the profile as having no exemptions`)
  }
  return Object.entries(isMapping(grants) ? grants : {}).flatMap(([key, versions]) => {
    if (!isExact(/^(?:@[a-z0-9][\w.-]*\/)?[a-z0-9][\w.-]*@(.+)$/.exec(key)?.[1])) warn(`${file}: "${key}" is not an exact package-name@version key; the record is ignored`)
    else if (!Array.isArray(versions) || !versions.every(isExact)) warn(`${file}: ${key} must contain a list of exact DSH versions; the record is ignored`)
    else if (versions.includes(version)) return [key]
    return []
  })
}

/**
 * @param {any} manifest
 * @returns {[string, string][]}
 */
function requirements({ engines = {}, peerDependencies: peers = {} }) {
  if (has.enginesGate && !isMapping(engines)) throw new Error('Plugin manifest engines must be an object')
  if (has.enginesGate && 'dsh' in engines) {
    if (typeof engines.dsh !== 'string') throw new Error('Plugin manifest engines.dsh must be a string')
    return [['engines.dsh', engines.dsh]]
  }
  if (!isMapping(peers)) throw new Error('Plugin manifest peerDependencies must be an object')
  return Object.entries(peers).filter(([name, range]) => {
    if (typeof range !== 'string') throw new Error(`Plugin manifest peerDependencies["${name}"] must be a string`)
    return /^@deepseek-ai\/dsh(-|$)/.test(name) && !/^workspace:[~^*]$/.test(range)
  })
}

/**
 * @param {any} manifest
 * @param {string[]} exemptions
 * @returns {string | undefined} why the package is refused
 */
export function refusal(manifest, exemptions) {
  if (!has.peerGate) return undefined
  const key = `${manifest.name}@${manifest.version}`
  const unmet = requirements(manifest).filter(([, range]) => !range.trim() || !semver.satisfies(version, range, { includePrerelease: true }))
  if (unmet.length === 0 || exemptions.includes(key)) return undefined
  return `Plugin ${key} is incompatible with dsh ${version}: ${has.enginesGate ? 'requirements' : 'peerDependencies'} ${JSON.stringify(Object.fromEntries(unmet))}. `
    + 'Running it may cause crashes or data loss. Update the plugin or install a plugin version compatible with this dsh runtime. '
    + `To accept this risk explicitly, grant the exact-version exemption for ${key} on dsh ${version} with \`dsh plugin allow-version\` or the plugin manager, `
    + 'then retry the installation or restart dsh. Exact-version exemption: not active.'
}

/** @param {unknown} platforms */
export function checkPlatforms(platforms) {
  if (!has.platformGate || platforms === undefined) return
  const known = 'aix android darwin freebsd haiku linux openbsd sunos win32 cygwin netbsd wsl'.split(' ')
  if (!Array.isArray(platforms) || platforms.length === 0 || !platforms.every((name) => known.includes(name))) {
    throw new Error('dsh.bundle.platforms must be a nonempty list of Node platform names or wsl')
  }
  if (platforms.includes(process.platform)) return
  throw Object.assign(new Error(`Bundle supports Host platforms ${platforms.join(', ')}; the DSH Host is running ${process.platform}`), { name: 'UnsupportedBundlePlatformError' })
}

/**
 * @param {string} name a row's module
 * @param {string} dir the profile
 */
function owningPackage(name, dir) {
  if (!name.startsWith('file:')) return findPackage(dir, packageName(name)) ?? findPackage(dirname(anchor), packageName(name))
  if (!existsSync(fileURLToPath(name))) return undefined
  for (let folder = realpathSync(fileURLToPath(name)); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'package.json'))) return folder
  }
}

/**
 * Disables the rows whose package is refused.
 * @param {any[]} rows
 * @param {string} dir the profile
 * @param {string[]} exemptions
 */
export function admitRows(rows, dir, exemptions) {
  for (const row of rows) {
    if (row.group && Array.isArray(row.config)) admitRows(row.config, dir, exemptions)
    let reason
    try {
      const owner = row.disabled !== true && owningPackage(row.name, dir)
      reason = owner && refusal(rc8.readProfileManifest('dsh', owner), exemptions)
    } catch (error) {
      reason = `its declared dsh requirements cannot be validated: ${/** @type {Error} */ (error).message}`
    }
    if (!reason) continue
    row.disabled = true
    console.error(`dsh: disabling profile plugin ${typeof row.id === 'string' ? `row "${row.id}"` : row.name}: ${reason}`)
  }
}
