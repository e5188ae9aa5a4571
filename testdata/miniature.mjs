// As much of a Harness as the Doctor's probe plugin needs, for Wine, where the real one cannot make its junctions.
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { once } from 'node:events'

const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<!doctype html>')).listen(0, '127.0.0.1')
await once(server, 'listening')
process.on('SIGTERM', () => {
  writeFileSync('flushed', '')
  process.exit(0)
})

const loader = { await: async () => {}, entries: () => [] }
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
const overlay = JSON.parse(readFileSync(process.argv[process.argv.lastIndexOf('--patch') + 1], 'utf8'))
const probe = await import(overlay.at(-1).insert[0].name)
probe.apply({
  get: (/** @type {string} */ name) => name === 'loader' ? loader : { port },
  effect: (/** @type {() => void} */ body) => body(),
})
