// The launch token, and the cookie that it buys.
import { createHash, createHmac, randomBytes } from 'node:crypto'

/** @import { IncomingMessage, ServerResponse } from 'node:http' */

const MAX_AGE_S = 30 * 24 * 60 * 60
const random = () => randomBytes(32).toString('base64url')

/** @param {any} credentials */
async function signingSecret(credentials) {
  const { kind, payload } = await credentials.ensureRecord('client-connection/browser-session', { kind: 'grant', payload: { version: 1, secret: random() } })
  if (kind !== 'grant' || payload?.version !== 1) throw new Error('client-connection: browser-session credential record has an unsupported format')
  if (!/^[\w-]{43}$/.test(payload.secret)) throw new Error('client-connection: browser-session credential record has an invalid secret')
  return Buffer.from(payload.secret, 'base64url')
}

/** @param {any} ctx */
export async function createLogin(ctx) {
  const [token, secret] = [random(), await signingSecret(ctx.credentials)]
  const secure = () => ctx.get('webServer').protocol === 'https:'
  /** @param {IncomingMessage} request */
  const audience = (request) => (secure() ? 'https://' : '') + request.headers.host
  /**
   * @param {string} authority
   * @param {string} body
   */
  function cookie(authority, body) {
    return `dsh-auth-${createHash('sha256').update(authority).digest('base64url')}=v1.${body}.${createHmac('sha256', secret).update(body).digest('base64url')}`
  }
  return {
    /** @param {string} base */
    url: (base) => Object.assign(new URL(base), { search: `token=${token}` }).href,
    /** @param {IncomingMessage} request */
    knows: (request) => (request.headers.cookie ?? '').split(/; */).some((given) => given === cookie(audience(request), given.split('.')[1] ?? '')),
    /**
     * @param {IncomingMessage} request
     * @param {ServerResponse} response
     * @returns {boolean} whether the request had the token, and is answered
     */
    exchange(request, response) {
      if (request.method !== 'GET' || request.url !== `/?token=${token}`) return false
      const [authority, issuedAt] = [audience(request), Date.now()]
      const expiresAt = issuedAt + MAX_AGE_S * 1000
      const body = Buffer.from(JSON.stringify({ version: 1, authority, issuedAt, expiresAt })).toString('base64url')
      const attributes = `Max-Age=${MAX_AGE_S}; Path=/; Expires=${new Date(expiresAt).toUTCString()}; HttpOnly; SameSite=Strict${secure() ? '; Secure' : ''}`
      response.writeHead(303, { location: './', 'set-cookie': `${cookie(authority, body)}; ${attributes}` }).end()
      return true
    },
  }
}

/** The login as a row of its own. @type {import('./plugin.mjs').Plugin} */
export default {
  inject: ['connection', 'credentials'],
  async apply(ctx) {
    const login = await createLogin(ctx)
    ctx.connection.useLogin(login)
    ctx.on('webserver/entry-url', (/** @type {string} */ base, /** @type {object[]} */ entries) => {
      entries.push({ label: 'dsh web', url: login.url(base), open: true })
    })
  },
}
