// The default model, its route and the presets. A request ends where a real one would reach the network.
import { sections } from './settings.mjs'

/**
 * @import { Plugin } from './plugin.mjs'
 * @typedef {{ provider: string, displayName: string, settingsNs: string, settingsPath: string[] }} Route
 */

/**
 * @param {any} ctx
 * @returns {Route[]}
 */
function routes(ctx) {
  const { 'llm-deepseek': official, 'llm-pi-ai': others } = sections(ctx)
  return [
    ...official ? [{ provider: 'deepseek-official', displayName: 'DeepSeek', settingsNs: 'llm-deepseek', settingsPath: [] }] : [],
    ...Object.keys(others?.providers ?? {}).map((provider) => ({ provider, displayName: provider, settingsNs: 'llm-pi-ai', settingsPath: ['providers', provider] })),
  ]
}

/**
 * @param {any} ctx
 * @param {string} provider
 */
function failureOf(ctx, provider) {
  const route = routes(ctx).find((route) => route.provider === provider)
  if (!route) return 'NO_ADAPTER'
  const { apiKeyEnv } = route.settingsPath.reduce((value, key) => value[key], sections(ctx)[route.settingsNs])
  return apiKeyEnv && !ctx.get('credentials')?.describe(apiKeyEnv).configured ? 'MISSING_CREDENTIAL' : undefined
}

/** @type {Plugin} */
export const llm = {
  apply(ctx) {
    ctx.provide('llm', {
      listConfigurableProviders: () => routes(ctx),
      async* stream(/** @type {{ provider: string }} */ { provider }) {
        const code = failureOf(ctx, provider)
        yield { type: 'finish', reason: code ? { kind: 'error', failure: { code } } : { kind: 'stop' } }
      },
    })
  },
}

/** @type {Plugin} */
export const defaultModel = {
  apply(ctx) {
    ctx.provide('agentDefaultModel', { currentSelection: () => sections(ctx)['agent-default-model'] })
  },
}

/** @type {Plugin} */
export const presets = {
  apply(ctx) {
    const chosen = () => sections(ctx)[ctx.fiber.entry.options.id].default
    ctx.provide('agentPresets', { list: () => ['standard', 'minimal'].map((id) => ({ id, name: id, isDefault: id === chosen() })) })
  },
}
