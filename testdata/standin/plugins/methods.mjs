// The RPC methods that only read.
import { PHASES } from '../audit.mjs'
import { has } from '../release.mjs'
import { sections } from './settings.mjs'

/** @typedef {(ctx: any, args: any) => unknown} Method */

/** @param {any} entry */
function isEnabled(entry) {
  try {
    return !entry.disabled
  } catch {
    return true
  }
}

/** @type {Method} */
const inventory = (ctx) => ({
  entries: [...ctx.get('loader').entries()].filter((entry) => !entry.options.group)
    .map((entry) => ({ entryId: entry.id, moduleName: entry.options.name, enabled: isEnabled(entry), fiberPhase: PHASES[entry.fiber?.state] ?? null })),
})

/** @type {Method} */
const settings = (ctx) => ({ writable: true, namespaces: Object.entries(sections(ctx)).map(([ns, value]) => ({ ns, value })) })

/** @type {Method} */
const credentials = (ctx, { refs }) => Object.fromEntries(refs.map((/** @type {string} */ ref) => [ref, ctx.get('credentials').describe(ref)]))

/** @type {Method} */
const presets = (ctx) => ({ presets: ctx.get('agentPresets').list() })

/**
 * @param {any} ctx
 * @returns {import('./model.mjs').Route[]}
 */
const routes = (ctx) => ctx.get('llm').listConfigurableProviders()

/** @type {Record<string, Method>} */
const dotted = {
  'host.describe': (ctx) => ({ version: '0.0.1', cwd: process.cwd(), ...ctx.get('agentDefaultModel').currentSelection() }),
  'llm.providers': (ctx) => ({ providers: routes(ctx).map((route) => ({ ...route, active: true })) }),
  'settings.describe': settings,
  'credentials.describe': (ctx, args) => ({ credentials: credentials(ctx, args) }),
  'agentPreset.list': presets,
}

/** @type {Record<string, Method>} */
const slashed = {
  'session/modelCatalog': (ctx) => ({ default: ctx.get('agentDefaultModel').currentSelection(), routableProviders: routes(ctx).map((route) => route.provider), groups: [], failures: [] }),
  'llm/listProviders': (ctx) => routes(ctx).map((route) => ({ id: route.provider, name: route.displayName })),
  'llm/listConfigurableProviders': routes,
  'settings/describe': settings,
  'credentials/describe': credentials,
  'agentPresets/list': presets,
}

/** @type {Record<string, Method>} */
export const methods = { 'pluginInventory/list': inventory, ...has.slashMethods ? slashed : dotted }
