// Starts a profile, judges the start and ends the process.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { inspect } from 'node:util'
import { inactiveRows, listing, reportFailure } from './audit.mjs'
import { borrow, dshHomePath, rc8 } from './borrowed.mjs'
import { admitRows, readExemptions } from './compatibility.mjs'
import { tolerateFailures } from './loader.mjs'
import { compose } from './profile.mjs'
import { has, SCOPE } from './release.mjs'
import { prepareResolution } from './resolution.mjs'

/** @type {any} */
let root
let exiting = false

/** @param {number} code */
async function exit(code) {
  if (exiting) return
  exiting = true
  await Promise.race([root?.fiber.dispose(), sleep(code === 1 ? 2000 : 5000)])
  process.exit(code)
}

/** @param {string} label */
const dieOf = (label) => (/** @type {any} */ error) => {
  if (!exiting) console.error(`dsh: fatal ${label}: ${has.uncaughtLabel ? inspect(error, { depth: 4 }) : error?.stack ?? error}`)
  exit(1)
}

/**
 * @param {string} name
 * @param {string} configurationPath
 * @param {object[]} patches
 * @param {(ctx: any) => void} prepare
 */
async function startTolerantly(name, configurationPath, patches, prepare) {
  tolerateFailures()
  const ctx = new (await borrow(`${SCOPE}cordis`)).Context()
  /** @type {object[]} */
  const messages = []
  ctx.logger.exporter({ levels: { default: 2 }, export: (/** @type {any} */ { ts, name, type, args }) => messages.push({ ts, name, type, args }) })
  ctx.baseUrl = new URL('.', pathToFileURL(configurationPath)).href
  ctx.provide('dshHomePath', dshHomePath)
  await ctx.plugin((await borrow(`${SCOPE}cordis-plugin-loader`)).default)
  prepare(ctx)
  await rc8.mountRootInclude(ctx, configurationPath, patches)
  await ctx.get('loader')?.await()
  if (exiting) return

  const rows = await inactiveRows(ctx.get('loader'))
  const [required, optional] = [rows.filter((row) => row.required), rows.filter((row) => !row.required)]
  if (required.length > 0 && has.startupLogs) {
    reportFailure(rows, name, { configurationPath, messages })
    return exit(1)
  }
  if (optional.length > 0) console.error(`dsh: warning: ${listing(optional)}`)
  if (required.length === 0) return
  await ctx.fiber.dispose()
  const cause = new Error(`required startup failure: ${listing(required)}`)
  throw new Error(`dsh: plugin tree failed to load: ${cause.message}`, { cause })
}

/**
 * @param {string} name
 * @param {string[]} overlays
 * @param {string[]} args for the app
 * @param {import('./environment.mjs').Environment} environment
 */
export async function boot(name, overlays, args, environment) {
  process.on('SIGTERM', () => exit(0)).on('SIGINT', () => exit(130))
  const profile = compose(name, overlays)
  await prepareResolution(profile)
  let { patches } = profile
  if (has.peerGate) {
    const rows = rc8.composeEntries([patches])
    admitRows(rows, profile.dir, readExemptions(profile.dir, console.error))
    patches = [{ insert: rows }]
  }
  process.on('unhandledRejection', dieOf('load failure'))
  if (has.uncaughtLabel) process.on('uncaughtException', dieOf('uncaught exception'))

  const ready = Promise.withResolvers()
  /** @param {any} ctx */
  function prepare(ctx) {
    root = ctx
    ctx.provide('cmdlineArgs', { get: () => args })
    ctx.provide('appExit', exit)
    ctx.provide('standInEnvironment', environment)
    if (has.automationProfiles) ctx.provide('appReady', { onReady: (/** @type {() => void} */ listener) => void ready.promise.then(listener) })
    if (has.pluginManager) ctx.provide('profileContext', { name, dir: profile.dir, patchPath: join(profile.dir, 'cordis.patch.yml'), home: dshHomePath() })
  }
  const configuration = join(profile.dir, 'cordis.yml')
  await (has.optionalPlugins ? startTolerantly(name, configuration, patches, prepare) : rc8.boot('dsh', configuration, patches, prepare))
  if (exiting) return
  if (profile.watched && !root.get('hmr')) root.provide('hmr', {})
  ready.resolve(undefined)
  // The real patch watchers keep an idle Harness alive.
  if (root.get('hmr')) setInterval(() => {}, 60_000)
}
