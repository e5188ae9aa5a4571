// Loads each script on standard input (a JSON array) as the package "p", with
// the Harness's own loader, and prints the error of each, or "".
import { readFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import vm from 'node:vm'

const [loaderFile, ...platform] = process.argv.slice(2)
const loader = new vm.Script(readFileSync(loaderFile, 'utf8'))

/** @param {string} source */
async function open(source) {
  /** @type {any[]} */
  const queue = []
  const facade = { mode: 'queue', pendingQueue: queue, load: queue.push.bind(queue) }
  const page = vm.createContext({ __ModuleLoader__: facade })
  vm.runInContext('globalThis.window = globalThis.self = globalThis', page)
  loader.runInContext(page)
  const { id, factory } = queue.pop()
  const exports = factory()
  facade.load({ id: 'peer', factory: () => ({}) })

  // A script element fires its load event even if the script throws.
  let uncaught = ''
  const system = exports.createClientModuleSystem(facade, { id, exports }, {
    boot: { rev: '', entries: [{ id: 'p', url: 'p.js', rev: '' }] },
    staticModules: Object.fromEntries(platform.map(name => [name, {}])),
    async loadBundle() {
      try {
        vm.runInContext(source, page)
      } catch (error) {
        uncaught = `${error}; `
      }
    },
  })
  try {
    await system.import('p')
    return ''
  } catch (error) {
    return uncaught + error
  }
}

const errors = []
for (const source of JSON.parse(await text(process.stdin))) errors.push(await open(source))
console.log(JSON.stringify(errors))
