// A stand-in for the Harness releases that cannot be installed, written from their source. lab.StandIn installs it.
// It listens only on loopback, opens no browser, calls no model, reads no session and reloads nothing.
import { boot } from './boot.mjs'
import { borrow, rc8 } from './borrowed.mjs'
import { loadEnvironment } from './environment.mjs'
import { managePlugins } from './packages.mjs'
import { compose } from './profile.mjs'
import { has, SCOPE, version } from './release.mjs'

/**
 * @param {string} message
 * @returns {never}
 */
function refuse(message) {
  console.error(`error: ${message}`)
  process.exit(1)
}

const args = process.argv.slice(2)
const command = args[0] === 'plugin' || args[0] === 'web' ? args.shift() : undefined
/** @type {string | undefined} */
let name = command === 'web' ? command : undefined
let dump = false
const overlays = []
// The launcher's flags end at the first one that it does not know.
for (; ; args.shift()) {
  if (args[0] === '--profile') name = args.splice(1, 1)[0]
  else if (args[0] === '--patch') overlays.push(args.splice(1, 1)[0])
  else if (args[0] === '--dump-config') dump = true
  else break
}

if (!name && (args[0] === '--version' || args[0] === '-V')) {
  console.log(version)
} else if (!name) {
  refuse('--profile <name> is required')
} else if (has.desktop && name.toLowerCase() === 'desktop') {
  refuse('profile "desktop" is managed exclusively by the Electron application')
} else if (command === 'plugin') {
  process.exitCode = await managePlugins(name, args)
} else if (dump) {
  const { entryListSchema } = await borrow(`${SCOPE}cordis-plugin-include`)
  process.stdout.write((await borrow('js-yaml')).dump(rc8.composeEntries([compose(name, overlays).patches]), { schema: entryListSchema }))
} else {
  await boot(name, overlays, args, loadEnvironment())
}
