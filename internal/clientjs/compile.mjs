// Compiles the scripts on standard input, each after a line with its size in
// bytes, and prints a verdict for each. None of them is run.
import { Session } from 'node:inspector/promises'
import { buffer } from 'node:stream/consumers'
import vm from 'node:vm'

// An in-process session opens no port. Unlike vm.Script, it gives the column of
// an error in a long, minified line.
const session = new Session()
session.connect()
await session.post('Runtime.enable')

/** @param {string} source */
function isModule(source) {
  try {
    new vm.SourceTextModule(source)
    return true
  } catch {
    return false
  }
}

/**
 * @param {string} source
 * @returns {Promise<{line: number, column: number, module: boolean} | null>}
 */
async function judge(source) {
  const { exceptionDetails: failure } = await session.post('Runtime.compileScript', {
    expression: source,
    sourceURL: '',
    persistScript: false,
  })
  // A RangeError is this process's stack running out, which a browser's may not.
  if (failure?.exception?.className !== 'SyntaxError') return null
  return { line: failure.lineNumber, column: failure.columnNumber, module: isModule(source) }
}

const input = await buffer(process.stdin)
const verdicts = []
for (let end = 0; end < input.length; ) {
  const start = input.indexOf('\n', end) + 1
  end = start + Number(input.toString('latin1', end, start))
  verdicts.push(await judge(input.toString('utf8', start, end)))
}
console.log(JSON.stringify(verdicts))
