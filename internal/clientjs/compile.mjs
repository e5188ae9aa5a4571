// Compiles the scripts on standard input, each preceded by a line with its size
// in bytes, and prints a verdict for each. Nothing is run.
import { buffer } from 'node:stream/consumers'
import { Script } from 'node:vm'

const input = await buffer(process.stdin)
const verdicts = []
for (let at = 0; at < input.length; ) {
  const start = input.indexOf('\n', at) + 1
  at = start + Number(input.toString('latin1', at, start))
  try {
    new Script(input.toString('utf8', start, at))
    verdicts.push(null)
  } catch (error) {
    verdicts.push(error instanceof SyntaxError ? {} : null)
  }
}
console.log(JSON.stringify(verdicts))
