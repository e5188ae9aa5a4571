// The storage folder, and the workspace file in it.
import { join } from 'node:path'
import { isMapping, readIfPresent, replaceFile } from '../files.mjs'

/** @import { Plugin } from './plugin.mjs' */

const EMPTY = { unit: { name: 'workspace', version: 2 }, global: { initialized: true, workspaceIds: [], archivedSessionIds: [] }, tables: { workspaces: {} } }

/** @param {string} text */
function workspaceFault(text) {
  let document
  try {
    document = JSON.parse(text)
  } catch {
    return 'file is not valid JSON'
  }
  if (typeof document !== 'object' || document === null) return 'file is not a JSON object'
  const { name, version } = document.unit ?? {}
  if (name !== EMPTY.unit.name || typeof version !== 'number') return 'missing or foreign unit header'
  if (version !== EMPTY.unit.version) return `stored version ${version} is not accepted by version ${EMPTY.unit.version}`
  if (!isMapping(document.tables)) return 'tables is not an object'
}

/** @type {Plugin} */
export const backend = {
  apply(ctx, { root }) {
    ctx.provide('storageDomain', { root })
  },
}

/** @type {Plugin} */
export const workspace = {
  inject: ['storageDomain', 'sessionPersistence'],
  apply(ctx) {
    const file = join(ctx.storageDomain.root, 'workspace.json')
    const text = readIfPresent(file)
    if (text === undefined) replaceFile(file, `${JSON.stringify(EMPTY, null, 2)}\n`)
    else if (workspaceFault(text)) throw new Error(`unit 'workspace': ${workspaceFault(text)}`)
    ctx.provide('workspace', {})
  },
}
