// What the imitated release does. No other file tests a version.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { semver } from './borrowed.mjs'

export const SCOPE = '@deepseek-ai/'
export const anchor = fileURLToPath(new URL('../package.json', import.meta.url))
/** @type {string} */
export const version = JSON.parse(readFileSync(anchor, 'utf8')).version

/** @param {string} first */
const since = (first) => !semver.valid(version) || semver.gte(version, first)

export const has = {
  versionedCredentials: since('0.1.1-0'),
  login: since('0.1.2-0'),
  slashMethods: since('0.1.2-0'),
  homeProxies: since('0.1.3-0'),
  anchoredPaths: since('0.1.3-0'),
  automationProfiles: since('0.1.3-0'),
  patchReload: since('0.1.3-0') && !since('0.1.6-alpha.2'),
  lockedLinks: since('0.1.3-0') && !since('0.1.6-alpha.2'),
  desktop: since('0.1.5-0'),
  optionalPlugins: since('0.1.6-0'),
  startupLogs: since('0.1.6-alpha.2'),
  memoryResolution: since('0.1.6-alpha.2'),
  pluginManager: since('0.1.6-alpha.2'),
  hmrRow: since('0.1.6-alpha.2'),
  skippedBundles: since('0.1.7-0'),
  patchLists: since('0.1.7-0'),
  settingsInPatch: since('0.1.7-0'),
  peerGate: since('0.1.7-rc.1'),
  lockTakeover: since('0.1.7-rc.2'),
  retiredBundles: since('0.2.1-0'),
  uncaughtLabel: since('0.2.1-0'),
  listenerFlags: since('0.2.1-alpha.2'),
  enginesGate: since('0.2.1-alpha.4'),
  storedKeyFirst: since('0.2.1-alpha.5'),
  platformGate: since('0.2.2-0'),
  importErrors: since('0.2.2-0'),
  loginRow: since('0.2.3-0'),
  rowValidation: since('0.2.3-0'),
}

export const logFormat = since('0.1.7-0') ? 4 : since('0.1.5-0') ? 3 : since('0.1.3-0') ? 2 : 0

export const requiredRows = [
  'agent-loop', ...since('0.2.3-0') ? ['tool-executor-native', 'tool-executor-ptc'] : [],
  'webserver', ...since('0.2.1-alpha.2') ? ['web-runtime'] : [],
  'modules', 'connection', 'headless-runner', 'acp', 'sdk-jsonrpc-server',
]

/** @type {Record<string, string[] | undefined>} */
export const templates = Object.fromEntries(Object.entries({
  web: ['base', 'web-app'],
  headless: ['base', 'headless'],
  ...has.automationProfiles && { acp: ['base', 'acp-app'], sdk: ['base', 'sdk-app'], 'sdk-minimal': ['sdk-minimal'] },
}).map(([name, bundles]) => [name, bundles.map((/** @type {string} */ bundle) => `${SCOPE}dsh-${bundle}`)]))
