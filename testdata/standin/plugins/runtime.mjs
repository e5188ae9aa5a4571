// Serves the page and prints its URL.
import { inactiveRows } from '../audit.mjs'
import { has } from '../release.mjs'

/**
 * @param {any} ctx
 * @param {string} base
 * @returns {string[]}
 */
function entryUrls(ctx, base) {
  if (!has.login) return [base]
  if (!has.loginRow) return [ctx.get('connection').authenticatedUrl(base)]
  /** @type {{ url: string }[]} */
  const entries = []
  ctx.emit('webserver/entry-url', base, entries)
  return entries.map((entry) => entry.url)
}

/** @type {import('./plugin.mjs').Plugin} */
export default {
  inject: ['webServer'],
  apply(ctx, { printUrl = true, openBrowser = true, publicUrl, trustedHosts = [] } = {}) {
    const { protocol, port, register } = ctx.webServer
    if (!has.listenerFlags) ctx.provide('webRuntime', { trustedHosts })
    register({
      path: '/',
      /** @type {import('node:http').RequestListener} */
      handler(request, response) {
        if (ctx.get('connection')?.admitPage(request, response) ?? true) response.writeHead(200, { 'content-type': 'text/html' }).end('<!doctype html><title>DeepSeek Harness</title>')
      },
    })
    const base = has.listenerFlags && publicUrl ? publicUrl.replace(/\/?$/, '/') : `${protocol}//127.0.0.1:${port}`
    const loader = ctx.get('loader')
    loader.await().then(async () => {
      if (has.optionalPlugins && (await inactiveRows(loader)).some((row) => row.required)) return
      if (printUrl) for (const url of entryUrls(ctx, base)) console.log(`dsh web: ${url}`)
      if (openBrowser) console.log('dsh web: opening the default browser; pass --no-open to disable')
    }).catch(() => {}) // the launcher reports a failed start
  },
}
