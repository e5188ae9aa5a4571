// The plugin's browser half. The Harness shows no UI at all unless every such half starts, so this one must never fail to.
import { report } from './guard.js'

/**
 * A service named here that the page lacks would keep the whole UI waiting.
 * @type {string[]}
 */
export const inject = []

/** @param {unknown} ctx the plugin's Cordis context */
export async function apply(ctx) {
  // Imported only now, so that a module which the page lacks is caught too.
  await import('./join.js').then(({ join }) => join(ctx)).catch(report)
}
