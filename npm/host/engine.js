// One run of the binary: a request in, a reply out.
import { spawn } from 'node:child_process'

const MAX_REPLY_BYTES = 16 << 20

/** @typedef {{ value?: any, error?: { code: string, message: string } }} Reply */

/**
 * Resolves to the engine's reply, or to nothing if it gave none. Rejects if it could not be started.
 * @param {string} file
 * @param {{ args: string[], env: NodeJS.ProcessEnv }} command
 * @param {string} request
 * @param {number} [timeout] Milliseconds after which the engine is asked to stop.
 * @returns {Promise<Reply | undefined>}
 */
export function runEngine(file, { args, env }, request, timeout) {
  return new Promise((resolve, reject) => {
    // stderr has not passed the engine's filter if it holds a crash, so the browser never sees it.
    const child = spawn(file, args, { env, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true })
    child.on('error', reject)
    // Not spawn's own timeout, which outlives a failed start and keeps the Harness from exiting.
    const overdue = timeout ? setTimeout(() => child.kill(), timeout).unref() : undefined
    child.on('close', () => clearTimeout(overdue))
    /** @type {Buffer[]} */
    const chunks = []
    let size = 0
    child.stdout.on('error', () => {}).on('data', (chunk) => {
      size += chunk.length
      if (size <= MAX_REPLY_BYTES) chunks.push(chunk)
    })
    child.on('close', () => resolve(size <= MAX_REPLY_BYTES ? parseReply(Buffer.concat(chunks).toString()) : undefined))
    child.stdin.on('error', () => {}).end(request) // an engine may exit before it reads
  })
}

/** @param {string} text */
function parseReply(text) {
  try {
    const reply = JSON.parse(text)
    return 'value' in reply || reply.error.code ? reply : undefined
  } catch {
    return undefined
  }
}
