// Who may see the page and call /api, and the envelope of a call.
import { json } from 'node:stream/consumers'
import { has } from '../release.mjs'
import { createLogin } from './login.mjs'
import { methods } from './methods.mjs'

/** @import { IncomingMessage, ServerResponse } from 'node:http' */

const ownsLogin = has.login && !has.loginRow

/**
 * @param {IncomingMessage} request
 * @param {string[]} trustedHosts
 */
function isTrusted({ headers: { host = '', origin } }, trustedHosts) {
  const name = host.replace(/:\d+$/, '')
  return (/^(127\.[\d.]+|localhost|\[::1\])$/.test(name) || trustedHosts.includes(name) || trustedHosts.includes(host)) && (!origin || URL.parse(origin)?.host === host)
}

/**
 * @param {any} ctx
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
async function call(ctx, request, response) {
  const name = String(request.url).slice('/api/'.length)
  const served = request.method === 'POST' && Object.hasOwn(methods, name) && ctx.get(name.includes('/') ? 'typertGateway' : 'apiProxy')
  if (!served) return response.writeHead(404).end('not found')
  let rpcId, result
  try {
    const body = /** @type {any} */ (await json(request))
    const args = name.includes('/') ? body.payload.args : body.payload
    rpcId = body.rpcId
    if (body.method !== name || !args) throw new Error('malformed request')
    result = { ok: true, value: methods[name](ctx, args) }
  } catch (error) {
    result = { ok: false, error: { code: 'gateway/internal', message: String(error), details: {} } }
  }
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ type: 'server-response', rpcId, result }))
}

/** @type {import('./plugin.mjs').Plugin} */
export default {
  inject: ownsLogin ? ['webServer', 'credentials'] : ['webServer'],
  async apply(ctx, { trustedHosts = [] } = {}) {
    let login = ownsLogin ? await createLogin(ctx) : undefined
    /** @param {IncomingMessage} request */
    const admits = (request) => !has.login || login?.knows(request)
    ctx.webServer.register({
      path: '/api/',
      /** @type {import('node:http').RequestListener} */
      handler(request, response) {
        if (!isTrusted(request, trustedHosts)) response.writeHead(403).end('forbidden')
        else if (!admits(request)) response.writeHead(401).end('unauthorized')
        else call(ctx, request, response)
      },
    })
    ctx.provide('connection', {
      ...login && { authenticatedUrl: login.url },
      useLogin(/** @type {typeof login} */ given) { login = given },
      /**
       * @param {IncomingMessage} request
       * @param {ServerResponse} response answered if the request is not admitted
       */
      admitPage(request, response) {
        if (login?.exchange(request, response)) return false
        if (admits(request)) return true
        response.writeHead(401, { 'content-type': 'text/plain; charset=utf-8' }).end('dsh web authentication required; reopen the URL printed by dsh web.\n')
        return false
      },
    })
  },
}
