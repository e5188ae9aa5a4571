// The rows that turn an app's command line into a service.
import { borrow } from '../borrowed.mjs'
import { has } from '../release.mjs'

/** @import { Plugin } from './plugin.mjs' */

const { Command } = await borrow('commander')

/** @param {unknown} host */
export const isWildcard = (host) => host === '0.0.0.0' || host === '::'

/** @type {Plugin} */
export const web = {
  apply(ctx) {
    const command = new Command().option('--host <host>').option('--port <port>').option('--no-open').option('--trusted-host <authority...>')
    if (has.listenerFlags) command.option('--public-url <url>').option('--tls-cert <file>').option('--tls-key <file>')
    const { host, port, open, trustedHost = [], publicUrl, tlsCert, tlsKey } = command.parse(ctx.get('cmdlineArgs').get(), { from: 'user' }).opts()
    if (has.listenerFlags && isWildcard(host)) {
      command.error(`error: --host ${host} is an unspecified (wildcard) address, which is not supported: binding every interface would expose `
        + 'remote code execution to the network; bind one concrete IPv4 or IPv6 address instead')
    }
    if (!/^\d+$/.test(port ?? '0')) command.error(`error: --port must be a number, got "${port}"`)
    if (!tlsCert !== !tlsKey) command.error('error: --tls-cert and --tls-key must be supplied together')
    ctx.provide('webStartup', { host, port: port && Number(port), openBrowser: open, trustedHosts: trustedHost, publicUrl, tls: tlsCert && { certFile: tlsCert, keyFile: tlsKey } })
  },
}

/** @type {Plugin} */
export const headless = {
  apply(ctx) {
    ctx.provide('headlessStartup', { task: new Command().argument('<task...>').parse(ctx.get('cmdlineArgs').get(), { from: 'user' }).args.join(' ') })
  },
}
