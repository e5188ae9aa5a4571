// What a release that tolerates failures says about the rows that did not start.
import { randomUUID } from 'node:crypto'
import { mkdirSync, writeFileSync } from 'node:fs'
import { inspect } from 'node:util'
import { dshHomePath } from './borrowed.mjs'
import { has, requiredRows, version } from './release.mjs'

/**
 * @typedef {{ kind: 'failed', error: unknown, phase?: string } | { kind: 'pending', missing: string[] }} Outcome
 * @typedef {{ id: string, module: string, required: boolean, fiberState?: number, outcome: Outcome }} Inactive
 */

export const PHASES = ['pending', 'loading', 'active', 'failed', null, 'unloading']

/**
 * @param {any} entry
 * @returns {Promise<Outcome | undefined>}
 */
async function outcomeOf(entry) {
  const { fiber } = entry
  let phase = /** @type {string | undefined} */ ('disabled expression failed')
  try {
    if (entry.disabled || PHASES[fiber?.state] === 'active') return undefined
    phase = fiber ? undefined : 'failed to import'
    if (fiber) await fiber.await()
    else if (has.importErrors) await entry.parent.tree.import(entry.options.name)
  } catch (error) {
    return { kind: 'failed', error, phase }
  }
  if (!fiber) return { kind: 'failed', error: phase }
  return { kind: 'pending', missing: Object.keys(fiber.inject).filter((service) => fiber.ctx.get(service) === undefined) }
}

/**
 * @param {any} loader
 * @returns {Promise<Inactive[]>}
 */
export async function inactiveRows(loader) {
  const rows = []
  for (const entry of loader.entries()) {
    const { id, name } = entry.options
    const outcome = await outcomeOf(entry)
    if (outcome) rows.push({ id, module: name, required: id === 'include' || requiredRows.includes(id), fiberState: entry.fiber?.state, outcome })
  }
  return rows
}

/**
 * @param {unknown} error
 * @returns {string[]}
 */
function stacks(error) {
  if (!(error instanceof Error)) return [String(error)]
  const nested = [...error.cause === undefined ? [] : [error.cause], ...error instanceof AggregateError ? error.errors : []]
  return [error.stack ?? error.message, ...nested.flatMap(stacks)]
}

/** @param {Outcome} outcome */
function detail(outcome) {
  if (outcome.kind === 'failed') return (outcome.phase ? `${outcome.phase}: ` : '') + stacks(outcome.error).join('\n')
  return `pending (waiting for ${outcome.missing.length === 1 ? 'service' : 'services'}: ${outcome.missing.join(', ') || 'unknown'})`
}

/** @param {Inactive[]} rows */
export function listing(rows) {
  return [`${rows.length} ${rows.length === 1 ? 'entry' : 'entries'} did not activate`, ...rows.map((row) => `${row.id} (${row.module}): ${detail(row.outcome)}`)].join('\n')
}

/** @param {Inactive[]} rows */
function groupedListing(rows) {
  const label = (/** @type {Inactive} */ row) => row.id + (row.required ? ' (required)' : '')
  const required = rows.filter((row) => row.required).length
  const failed = rows.filter((row) => row.outcome.kind === 'failed').map((row) => `  ${label(row)}\n    Package: ${row.module}\n${detail(row.outcome).replace(/^/gm, '    ')}`)
  const waiting = rows.toSorted((a, b) => Number(b.required) - Number(a.required))
    .flatMap((row) => row.outcome.kind === 'pending' ? [[label(row), row.outcome.missing.join(', ') || 'unknown']] : [])
  const table = [['Plugin', 'Missing services'], ...waiting]
  const width = Math.max(...table.map(([plugin]) => plugin.length)) + 2
  return [
    `dsh: startup failed: ${required} required ${required === 1 ? 'plugin' : 'plugins'} did not activate`,
    ...failed.length > 0 ? ['', `Failed plugins (${failed.length}):`, ...failed] : [],
    ...waiting.length > 0 ? ['', `Plugins waiting for services (${waiting.length}):`, ...table.map(([plugin, missing]) => `  ${plugin.padEnd(width)}${missing}`)] : [],
  ].join('\n')
}

class StartupError extends Error {}

/**
 * Prints the grouped form, and saves the startup log.
 * @param {Inactive[]} rows
 * @param {string} profile
 * @param {{ configurationPath: string, messages: object[] }} startup
 */
export function reportFailure(rows, profile, startup) {
  const error = Object.defineProperties(new StartupError(groupedListing(rows)), { entries: { value: rows }, startup: { value: startup } })
  const timestamp = new Date().toISOString()
  const facts = { timestamp, dshVersion: version, nodeVersion: process.version, platform: process.platform, arch: process.arch, profile, error }
  const log = dshHomePath('logs', `startup-${timestamp.replaceAll(':', '-')}-${randomUUID()}.log`)
  mkdirSync(dshHomePath('logs'), { recursive: true, mode: 0o700 })
  writeFileSync(log, 'WARNING: Raw diagnostics may contain configuration or credential values from plugin errors. Review before sharing.\n\n'
    + `${inspect(facts, { depth: null, showHidden: true, maxStringLength: null })}\n`, { mode: 0o600 })
  console.error(`${error.message}\n\nFull diagnostics: ${log}`)
}
