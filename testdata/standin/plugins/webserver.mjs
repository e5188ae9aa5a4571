// The listener, and its table of routes.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { has } from '../release.mjs'
import { isWildcard } from './startup.mjs'

/** @import { RequestListener } from 'node:http' */

/** @type {import('./plugin.mjs').Plugin} */
export default {
  async apply(ctx, { host, port, tls } = {}) {
    if (typeof host !== 'string' || !Number.isInteger(port) || has.listenerFlags && isWildcard(host)) throw new Error('invalid config: expected one host and a port')
    /** @type {Set<{ path: string, handler: RequestListener }>} */
    const routes = new Set()
    /** @type {RequestListener} */
    function dispatch(request, response) {
      const [route] = [...routes].filter(({ path }) => request.url?.startsWith(path)).sort((a, b) => b.path.length - a.path.length)
      if (route) route.handler(request, response)
      else response.writeHead(404).end()
    }
    const secure = has.listenerFlags && tls
    const server = secure
      ? (await import('node:https')).createServer({ cert: readFileSync(tls.certFile), key: readFileSync(tls.keyFile) }, dispatch)
      : (await import('node:http')).createServer(dispatch)
    // Loopback whatever the config says, since this runs on developers' machines.
    await once(server.listen(port, '127.0.0.1'), 'listening')
    ctx.effect(() => () => server.close().closeAllConnections())
    ctx.provide('webServer', {
      host,
      port: /** @type {import('node:net').AddressInfo} */ (server.address()).port,
      protocol: secure ? 'https:' : 'http:',
      register(/** @type {any} */ route) {
        routes.add(route)
        return () => routes.delete(route)
      },
      tapIndex: () => () => {},
    })
  },
}
