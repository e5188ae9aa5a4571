// Reads YAML files with the Harness's own parsers, set up as the Harness sets them up.
// Usage: node yaml.mjs <node_modules> patch|settings
// stdin is a JSON array of files in base64; stdout is a JSON array of verdicts.
import { Buffer } from 'node:buffer'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import process from 'node:process'
import { text as readAll } from 'node:stream/consumers'

const [modules = '', dialect] = process.argv.slice(2)
const load = createRequire(join(modules, 'oracle.cjs'))
const jsYaml = load('js-yaml')
const { parseDocument } = load('yaml')

const schema = jsYaml.JSON_SCHEMA.extend(
  new jsYaml.Type('tag:yaml.org,2002:js', {
    kind: 'scalar',
    resolve: (/** @type {unknown} */ code) => typeof code === 'string',
    construct: (/** @type {string} */ code) => ({ __jsExpr: code }),
  }),
)

/**
 * @param {string} text
 * @returns {unknown}
 */
function read(text) {
  if (dialect === 'patch') return jsYaml.load(text, { schema })
  const document = parseDocument(text, { logLevel: 'error' })
  if (document.errors.length > 0) throw document.errors[0]
  return document.toJS()
}

/**
 * @param {string} file
 * @returns {{ value: unknown } | { error: string }}
 */
function judge(file) {
  try {
    const value = read(Buffer.from(file, 'base64').toString('utf8')) ?? null
    JSON.stringify(value) // throws on a cyclic alias
    return { value }
  } catch (error) {
    return { error: String(error).split('\n', 1).join('') }
  }
}

process.stdout.write(JSON.stringify(JSON.parse(await readAll(process.stdin)).map(judge)))
