// The bundles of the imitated release: the rows that matter to the Doctor, under their real ids and package names.
import { has, requiredRows, SCOPE } from './release.mjs'

/** The source of each module that a row names. @type {Map<string, string>} */
export const modules = new Map()

/**
 * @param {string} id
 * @param {string} name the module, without its scope and "dsh-"
 * @param {string} source
 * @param {object} [options]
 */
function row(id, name, source, options) {
  modules.set(`${SCOPE}dsh-${name}`, source)
  return { id, name: `${SCOPE}dsh-${name}`, ...options }
}

/**
 * A plugin that only takes part in the graph of services.
 * @param {string} [service]
 * @param {string[]} inject
 */
const idle = (service, ...inject) => `export default { inject: ${JSON.stringify(inject)}, apply(ctx) { ${service ? `ctx.provide('${service}', {})` : ''} } }`

/**
 * @param {string} file
 * @param {string} [plugin]
 */
const acting = (file, plugin = 'default') => `export { ${plugin} as default } from '${new URL(`plugins/${file}.mjs`, import.meta.url)}'`

/** @param {string} code */
const js = (code) => ({ __jsExpr: code })

/** @param {(object | false)[]} rows */
const insert = (...rows) => [{ insert: rows.filter(Boolean) }]

const base = insert(
  has.pluginManager && row('plugin-manager', 'plugin-manager', idle('pluginManager')),
  has.hmrRow && row('hmr', 'hmr', idle('hmr')),
  row('llm', 'llm', acting('model', 'llm')),
  row('session', 'session', idle('sessions')),
  row('typert', 'typert-registry', idle('typert')),
  row('typert-gateway', 'api-gateway', idle('typertGateway', 'typert')),
  row('agent', 'agent', idle('agents')),
  row('agent-default-model', 'agent-default-model', acting('model', 'defaultModel'), { config: { provider: 'deepseek-official', model: 'deepseek-v4-flash' } }),
  has.settingsInPatch && row('config-editor', 'config-editor', idle('configEditor')),
  has.settingsInPatch ? row('settings', 'settings', acting('settings', 'inPatch')) : row('settings', 'settings-file', acting('settings', 'inFile')),
  row('credentials', 'credentials-local', acting('credentials')),
  row('llm-pi-ai', 'llm-pi-ai', idle(undefined, 'llm')),
  row('session-persistence-jsonl', 'session-persistence-jsonl', idle('sessionPersistence', 'sessions'), { config: { root: js("dshHomePath('sessions')") } }),
  row('storage-json', 'storage-json', acting('storage', 'backend'), { config: { root: js("dshHomePath('storages')") } }),
  row('tools', 'tools', idle('tools')),
  requiredRows.includes('tool-executor-native') && row('tool-executor-native', 'tool-executor-native', idle(undefined, 'tools')),
  row('agent-loop', 'agent-loop', idle('agentLoop', 'agents', 'sessions', 'llm', 'tools')),
  row('llm-deepseek', 'llm-deepseek', idle(undefined, 'llm')),
)

const trust = has.listenerFlags ? 'webStartup' : 'webRuntime'
const pageRows = ['ui-theme', 'locale', 'ui-layout', 'ui-renderer', 'ui-sidebar', 'ui-settings', 'ui-settings-general', 'ui-conversation', 'ui-workspace']

const web = insert(
  row('workspace', 'workspace', acting('storage', 'workspace')),
  row('plugin-inventory', 'host-plugin-inventory', idle('pluginInventory')),
  has.slashMethods ? row('settings-controller', 'api-settings-controller', idle('settingsController')) : row('api-gateway', 'host-apiproxy', idle('apiProxy', 'workspace')),
  has.slashMethods && row('session-controller', 'api-session-controller', idle('sessionController', 'workspace', 'agentDefaultModel')),
  row('web-startup', 'web-app/startup', acting('startup', 'web')),
  row('webserver', 'host-webserver', acting('webserver'), {
    inject: ['webStartup'],
    config: { host: js("ctx.webStartup.host ?? '127.0.0.1'"), port: js('ctx.webStartup.port ?? 3080'), ...has.listenerFlags && { tls: js('ctx.webStartup.tls') } },
  }),
  row('web-runtime', 'web-app', acting('runtime'), {
    inject: ['webStartup'],
    config: {
      openBrowser: js('ctx.webStartup.openBrowser'), printUrl: true, surfaceContext: true,
      ...has.listenerFlags ? { publicUrl: js('ctx.webStartup.publicUrl') } : { trustedHosts: js('ctx.webStartup.trustedHosts') },
    },
  }),
  row('modules', 'client-modules', "export { default } from 'rc8-client-modules'"),
  row('connection', 'client-connection', acting('connection'), { inject: [trust], config: { trustedHosts: js(`ctx.${trust}.trustedHosts`) } }),
  has.loginRow && row('authentication-token', 'host-authentication-token', acting('login')),
  row('api-remotes', 'api-remotes', idle()),
  !has.slashMethods && row('client-runtime', 'client-runtime', idle()),
  ...pageRows.map((id) => row(id, `client-${id}`, idle())),
)

const presetRow = has.settingsInPatch ? 'agent-preset-registry' : 'agent-presets'
const presets = insert(row(presetRow, presetRow, acting('model', 'presets'), { config: { default: 'standard' } }))

const sdk = () => [
  row('sdk-app-startup', 'sdk-app', idle('sdkAppStartup')),
  row('sdk-jsonrpc-server', 'sdk-jsonrpc-server', acting('runners', 'stdio'), { inject: ['sdkAppStartup'] }),
]

/** Each bundle's patch files, in order. @type {Record<string, Record<string, object[]>>} */
export const bundles = {
  base: { 'cordis.patch.yml': base },
  'web-app': has.patchLists ? { 'cordis.patch.yml': web, 'presets/standard.patch.yml': presets } : { 'cordis.patch.yml': [...web, ...presets] },
  headless: {
    'cordis.patch.yml': insert(
      row('headless-startup', 'headless/startup', acting('startup', 'headless')),
      row('headless-runner', 'headless', acting('runners', 'task'), { inject: ['headlessStartup'], config: { task: js('ctx.headlessStartup.task') } }),
    ),
  },
  ...has.automationProfiles && {
    'acp-app': { 'cordis.patch.yml': insert(row('acp-app-startup', 'acp-app', idle('acpAppStartup')), row('acp', 'acp', acting('runners', 'stdio'), { inject: ['acpAppStartup'] })) },
    'sdk-app': { 'cordis.patch.yml': insert(...sdk()) },
    'sdk-minimal': { 'cordis.patch.yml': insert(...sdk()) },
  },
}
