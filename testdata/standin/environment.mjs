// The launching environment and the two .env files.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { resolveDshHome } from './borrowed.mjs'
import { has } from './release.mjs'

/** @typedef {Record<'env' | 'project-env' | 'user-env', NodeJS.Dict<string>>} Environment */

const PROXY = /^(HTTPS?|ALL|NO)_PROXY$/i
const RESERVED = new RegExp(`^(${[
  '(DSH|XDG|DYLD|BASH_FUNC)_.*', 'PATH|HOME|USERPROFILE|SHELL|ENV|BASH_ENV|SHELLOPTS|BASHOPTS|EDITOR|VISUAL|PAGER|BROWSER',
  'NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED)', 'LD_(PRELOAD|LIBRARY_PATH|AUDIT)',
  '(PERL5|RUBY)(OPT|LIB)', 'PYTHON(STARTUP|PATH|HOME)', '(JAVA_TOOL|_JAVA|JDK_JAVA)_OPTIONS',
  'GIT_(SSH|SSH_COMMAND|EXTERNAL_DIFF|PAGER|EDITOR|ASKPASS|CONFIG_(GLOBAL|SYSTEM|COUNT))|SSH_ASKPASS',
  'DEEPSEEK_(SEARCH_)?BASE_URL', 'SSL_CERT_(FILE|DIR)', '(REQUESTS|CURL)_CA_BUNDLE',
].join('|')})$`, 'i')

/** @param {string} dir */
function readDotenv(dir) {
  const [file, homeFile] = [join(dir, '.env'), join(resolveDshHome(), '.env')]
  let values
  try {
    values = parseEnv(readFileSync(file, 'utf8'))
  } catch {
    return {}
  }
  const name = Object.keys(values).find((name) => RESERVED.test(name) || PROXY.test(name) && !(has.homeProxies && file === homeFile))
  if (!name) return values
  const remedy = has.homeProxies && PROXY.test(name) ? `, or put it in ${homeFile}, which does not travel with a repository` : ' instead of putting it in a .env file'
  throw new Error(`dsh: ${file} sets "${name}", which only the launching environment may set (it decides how this process starts, `
    + `where its code and instructions load from, or how it reaches the network); export ${name}${remedy}`)
}

/** @returns {Environment} */
export function loadEnvironment() {
  const layers = { env: { ...process.env }, 'project-env': readDotenv(process.cwd()), 'user-env': readDotenv(resolveDshHome()) }
  Object.assign(process.env, layers['user-env'], layers['project-env'], layers.env)
  return layers
}
