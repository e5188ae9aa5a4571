// The credentials file in both layouts, and the order in which a key is looked up.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { resolveDshHome } from '../borrowed.mjs'
import { isMapping, readIfPresent, replaceFile, withLock } from '../files.mjs'
import { has } from '../release.mjs'
import { parseQuietly } from './settings.mjs'

const NAME = /^[A-Za-z_][A-Za-z0-9_]*$/
const SEGMENT = /^[a-z][a-z0-9-]*$/
const LOCK_PATIENCE_MS = 30_000

/** @param {string} complaint */
const invalid = (complaint) => new Error(`credentials-local: ${complaint}`)

/** @param {unknown} value */
const isText = (value) => typeof value === 'string' && value !== ''

/**
 * @param {object} refs
 * @param {string} file
 */
function checkRefs(refs, file) {
  for (const [name, value] of Object.entries(refs)) {
    if (!NAME.test(name)) throw new TypeError(`credential ref "${name}" must match ${NAME}`)
    if (!isText(value)) throw invalid(`the value for "${name}" in ${file} ${value === '' ? 'is empty; remove the key instead' : 'must be a string'}`)
  }
}

/** @param {any} record */
function recordFault(record) {
  if (!isMapping(record)) return 'must be a mapping'
  const { kind, ...fields } = record
  if (kind !== 'grant' && kind !== 'api-key') return kind === undefined ? 'has no kind' : `has unknown kind ${JSON.stringify(kind)}`
  const stray = Object.keys(fields).find((field) => !(kind === 'grant' ? ['payload'] : ['key', 'env']).includes(field))
  if (stray) return `has unknown field "${stray}"`
  if (kind === 'grant' && !('payload' in fields)) return 'has no payload'
  if ('key' in fields && !isText(fields.key)) return 'has a non-string or empty key'
  if ('env' in fields && !isMapping(fields.env)) return 'has a non-mapping env'
}

/**
 * @param {any} root
 * @param {string} file
 */
function checkVersioned(root, file) {
  const keys = Object.keys(root)
  if (keys.length === 0) return
  if (!('version' in root)) {
    throw invalid(`${file} uses the pre-release flat layout. Add \`version: 1\` and nest the existing ${keys.length} ${keys.length === 1 ? 'entry' : 'entries'} under \`refs:\`. No values need to change.`)
  }
  if (root.version !== 1) throw invalid(`${file} declares version ${JSON.stringify(root.version)}; this build reads version 1`)
  for (const key of keys.filter((key) => key !== 'version')) {
    if (key !== 'refs' && key !== 'records') throw invalid(`unknown top-level key "${key}" in ${file}`)
    if (!isMapping(root[key] ?? {})) throw invalid(`"${key}" in ${file} must be a mapping`)
  }
  checkRefs(root.refs ?? {}, file)
  for (const [key, record] of Object.entries(root.records ?? {})) {
    if (key.split('/').length !== 2) throw new TypeError(`credential key "${key}" must be "<scope>/<id>"`)
    const segment = key.split('/').find((part) => !SEGMENT.test(part))
    if (segment !== undefined) throw new TypeError(`credential key segment "${segment}" must match ${SEGMENT}`)
    if (recordFault(record)) throw invalid(`record "${key}" in ${file} ${recordFault(record)}`)
  }
}

/** @param {string} file */
function read(file) {
  const mode = (statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o777
  if (mode & 0o077) throw invalid(`${file} is readable beyond its owner (mode ${mode.toString(8)}); run "chmod 600 ${file}" before starting again`)
  const text = readIfPresent(file) ?? ''
  const document = parseQuietly(text, 'credentials-local', file)
  const root = document.toJS() ?? {}
  if (!isMapping(root)) throw invalid(`${file} must be a mapping`)
  return { text, document, root }
}

/**
 * Converts a sound flat file on the way.
 * @param {string} file
 * @returns {Promise<NodeJS.Dict<string>>}
 */
async function loadRefs(file) {
  const { text, root } = read(file)
  if (!has.versionedCredentials) {
    checkRefs(root, file)
    return root
  }
  const entries = Object.entries(root)
  if (entries.length > 0 && entries.every(([name, value]) => name !== 'version' && NAME.test(name) && isText(value)) && !/^(%|---|\.\.\.)/m.test(text)) {
    await withLock(file, () => replaceFile(file, `version: 1\nrefs:\n${text.replace(/^(?=.)/gm, '  ').replace(/\n?$/, '\n')}`), LOCK_PATIENCE_MS)
    return root
  }
  checkVersioned(root, file)
  return root.refs ?? {}
}

/** @type {import('./plugin.mjs').Plugin} */
export default {
  async apply(ctx, { dshHome, path = join(resolveDshHome(dshHome), '.credentials.yaml') } = {}) {
    const sources = { ...ctx.get('standInEnvironment'), file: await loadRefs(path) }
    const order = [...has.storedKeyFirst ? ['file', 'env'] : ['env', 'file'], 'project-env', 'user-env']
    ctx.provide('credentials', {
      /** @param {string} name */
      describe(name) {
        const source = order.find((source) => sources[source][name])
        return { configured: Boolean(source), source, writable: has.storedKeyFirst || source !== 'env' }
      },
      /**
       * Takes the lock even if the record exists.
       * @param {string} key
       * @param {object} fresh
       */
      ensureRecord: (key, fresh) => withLock(path, () => {
        const { document, root } = read(path)
        if (root.records?.[key]) return root.records[key]
        document.set('version', 1)
        document.set('records', { ...root.records, [key]: fresh })
        replaceFile(path, String(document))
        return fresh
      }, LOCK_PATIENCE_MS),
    })
  },
}
