// Runs before the Harness in a trial boot.
import { existsSync, realpathSync } from 'node:fs'
import module from 'node:module'
import { pathToFileURL } from 'node:url'
import { inspect } from 'node:util'
import { isMainThread } from 'node:worker_threads'
import { orders, tellOfDeath } from './channel.mjs'

/**
 * The shadow home links to the real node_modules folders. Node would follow those links and then
 * look for a plugin's peers in the real profiles/node_modules, which only a real boot brings up to date.
 * @param {string} real
 * @param {string} shadow
 */
function resolveInsideShadow(real, shadow) {
  module.registerHooks?.({
    resolve(specifier, context, next) {
      const parent = context.parentURL
      let found
      try {
        found = next(specifier, context)
      } catch (error) {
        if (!parent?.startsWith(shadow) || !String(/** @type {{ code?: string }} */ (error).code).endsWith('MODULE_NOT_FOUND')) throw error
        // Whatever lies outside the home, or was too large to copy, is reached from the real place.
        found = next(specifier, { ...context, parentURL: real + parent.slice(shadow.length) })
      }
      const inProfile = found.url.startsWith(real) && /^profiles\/[^/]+\/node_modules\//.test(found.url.slice(real.length))
      return inProfile ? { ...found, url: shadow + found.url.slice(real.length) } : found
    },
  })
}

if (orders.realHome && orders.shadowHome && existsSync(orders.realHome)) {
  // Spelled as Node's loader will spell it, which on Windows keeps 8.3 names and the case that the user typed.
  resolveInsideShadow(pathToFileURL(realpathSync(orders.realHome)).href + '/', pathToFileURL(orders.shadowHome).href + '/')
}

if (isMainThread) {
  // Programs that plugins fork are not under trial.
  process.execArgv = process.execArgv.filter((argument) => !argument.includes(import.meta.url))
  tellOfDeath()
  // At the default depth, Node's crash dump hides which row of a group failed.
  process.on('uncaughtExceptionMonitor', () => { inspect.defaultOptions.depth = 16 })
}
