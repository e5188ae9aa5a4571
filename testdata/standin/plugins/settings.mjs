// The user's settings: in settings.yaml, or imported from there into the profile's patch.
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { PHASES } from '../audit.mjs'
import { borrow, resolveDshHome } from '../borrowed.mjs'
import { isMapping, readIfPresent, replaceFile, withLock } from '../files.mjs'

/** @import { Plugin } from './plugin.mjs' */

const yaml = await borrow('yaml')

/** The shipped rows that have settings, and their defaults. @type {Record<string, object>} */
const DEFAULTS = { 'agent-default-model': {}, 'llm-deepseek': { apiKeyEnv: 'DEEPSEEK_API_KEY' }, 'llm-pi-ai': {}, 'agent-presets': {}, 'agent-preset-registry': {}, 'ui-theme': {}, locale: {} }

/** @param {any} ctx */
const configurable = (ctx) => [...ctx.get('loader').entries()].filter(({ options, fiber }) => options.id in DEFAULTS && PHASES[fiber?.state] === 'active')

/**
 * @param {any} ctx
 * @returns {Record<string, any>} the values in force, by row id
 */
export function sections(ctx) {
  return Object.fromEntries(configurable(ctx).map(({ options: { id }, fiber }) => [id, { ...DEFAULTS[id], ...fiber.config, ...ctx.get('settings')?.saved[id] }]))
}

/**
 * The parser's own message would quote the file.
 * @param {string} text
 * @param {string} subject
 * @param {string} file
 */
export function parseQuietly(text, subject, file) {
  const document = yaml.parseDocument(text)
  const errors = document.errors.map((/** @type {any} */ { code, linePos: [at] }) => `${code} at line ${at.line}, column ${at.col}`)
  if (errors.length > 0) throw new Error(`${subject}: invalid document at ${file}: ${errors.join('; ')}`)
  return document
}

/** @type {Plugin} */
export const inFile = {
  apply(ctx, { dshHome, path = join(resolveDshHome(dshHome), 'settings.yaml') } = {}) {
    const saved = parseQuietly(readIfPresent(path) ?? '', 'settings-file', path).toJS() ?? {}
    if (!isMapping(saved)) throw new TypeError(`settings-file: ${path} must be a map of namespace sections`)
    ctx.provide('settings', { saved })
  },
}

/**
 * @param {string} file
 * @param {{ id: string, name: string, config?: object }} row
 * @param {object} values
 */
function saveInPatch(file, { id, name, config }, values) {
  const patch = yaml.parseDocument(readIfPresent(file) ?? '[]', { customTags: [{ tag: 'tag:yaml.org,2002:js', resolve: String }] })
  const entry = patch.contents.items.findLast((/** @type {any} */ item) => item.get('id') === id && !item.has('insert'))
  if (entry) entry.set('config', patch.createNode({ ...config, ...values }))
  else patch.add(patch.createNode({ id, name, config: { ...config, ...values } }))
  patch.contents.flow = false
  replaceFile(file, String(patch))
}

/** @type {Plugin} */
export const inPatch = {
  inject: ['configEditor'],
  apply(ctx) {
    /** @type {Record<string, object>} */
    const saved = {}
    const { home, dir, patchPath } = ctx.get('profileContext')
    const legacy = join(home, 'settings.yaml')
    ctx.provide('settings', { saved })
    ctx.get('loader').await().then(async () => {
      if (!existsSync(legacy)) return
      renameSync(legacy, `${legacy}.imported`)
      const imported = yaml.parse(readFileSync(`${legacy}.imported`, 'utf8'))
      for (const { options } of configurable(ctx).filter(({ options }) => isMapping(imported?.[options.id]))) {
        await withLock(join(dir, 'package.json'), () => saveInPatch(patchPath, options, imported[options.id]))
        saved[options.id] = imported[options.id]
      }
    }).catch((/** @type {unknown} */ error) => ctx.logger.error(error))
  },
}
