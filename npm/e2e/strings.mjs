// Every string of the pages has a Chinese counterpart that uses all of its arguments.
import assert from 'node:assert/strict'
import { strings } from '../../internal/web/page/strings.js'

// These only join their arguments.
const wordless = ['about', 'list']

/** @param {string} key @param {any} english @param {any} chinese */
function compare(key, english, chinese) {
  assert.equal(typeof chinese, typeof english, `${key} is missing in one language`)
  if (typeof english === 'object') {
    for (const name of Object.keys({ ...english, ...chinese })) compare(key ? `${key}.${name}` : name, english[name], chinese[name])
    return
  }
  const values = typeof english === 'function' ? [701, 702].slice(0, english.length || 2) : []
  const text = typeof chinese === 'function' ? chinese(...values) : chinese
  for (const value of values) assert.ok(text.includes(String(value)), `${key} drops an argument`)
  assert.match(text, wordless.includes(key) ? /[，：]/ : /\p{Script=Han}/u, `${key} is not translated`)
}

compare('', strings.en, strings.zh)
