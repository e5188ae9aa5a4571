// Text in a real installation's packages from which its behaviour can be told.
import { has, logFormat, requiredRows } from './release.mjs'

/** For each package, without its scope and "dsh-", what its lib/index.js contains. @type {Record<string, (string | false)[]>} */
export const markers = {
  'app-boot': [
    has.optionalPlugins && `const requiredStartupEntryIds = new Set(${JSON.stringify(requiredRows, null, '\t')});`,
    has.startupLogs && 'Plugins waiting for services',
    has.importErrors && 'importFailure',
    has.skippedBundles && 'skipping profile bundle',
    has.patchLists && 'dsh.bundle.patch must be a file path or a list of file paths',
    has.peerGate && 'is incompatible with dsh',
    has.enginesGate && 'engines.dsh',
    has.platformGate && 'dsh.bundle.platforms',
    has.memoryResolution ? 'profile resolution: unsupported Node module loader' : 'exists and is not a symlink',
    has.anchoredPaths && 'anchorInsertedPluginNames',
    has.homeProxies && 'HOME_LAYER_PROXY_NAMES',
    has.patchReload && 'patchReload',
  ],
  'atomic-write': ['timed out waiting for the writer lock', has.lockTakeover && '.takeover-'],
  'credentials-local': [has.versionedCredentials && 'uses the pre-release flat layout'],
  [has.loginRow ? 'host-authentication-token' : 'client-connection']: [has.login && 'dsh web authentication required'],
  ...Object.fromEntries(Array.from({ length: logFormat }, (_, from) => [`session-format-v${from}-to-v${from + 1}`, []])),
}
