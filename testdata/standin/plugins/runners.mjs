// The rows that do an app's work, and which a trial must therefore switch off.

/** @import { Plugin } from './plugin.mjs' */

/** @type {Plugin} */
export const task = {
  inject: ['agentLoop'],
  apply(ctx, config) {
    ctx.get('loader').await().then(() => {
      console.log(`stand-in: ran the task ${JSON.stringify(config.task)}`)
      ctx.get('appExit')(0)
    }, () => {})
  },
}

/** @type {Plugin} */
export const stdio = {
  inject: ['loader'],
  apply(ctx) {
    process.stdin.on('end', () => ctx.get('appExit')(0)).resume()
  },
}
