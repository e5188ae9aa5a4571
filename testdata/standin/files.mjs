// How the Harness replaces and locks files.
import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { has } from './release.mjs'

/** @param {string} file */
export const readIfPresent = (file) => existsSync(file) ? readFileSync(file, 'utf8') : undefined

/** @param {unknown} value */
export const isMapping = (value) => typeof value === 'object' && value !== null && !Array.isArray(value)

/**
 * Writes by renaming, so a link at that path is replaced and not followed.
 * @param {string} file
 * @param {string} text
 */
export function replaceFile(file, text) {
  const temporary = `${file}.${randomBytes(6).toString('hex')}.tmp`
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(temporary, text, { mode: 0o600 })
  renameSync(temporary, file)
}

/** @param {string} lock */
function holderIsDead(lock) {
  const record = readIfPresent(lock) ?? ''
  try {
    if (/^\d+\n$/.test(record)) process.kill(Number(record), 0)
    return false
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'ESRCH'
  }
}

/**
 * Any orderly exit releases the lock. SIGKILL strands it.
 * @template T
 * @param {string} file
 * @param {() => T} work
 * @returns {Promise<Awaited<T>>}
 */
export async function withLock(file, work, patienceMs = 2000) {
  const [lock, deadline] = [`${file}.lock`, Date.now() + patienceMs]
  const release = () => rmSync(lock, { force: true })
  mkdirSync(dirname(file), { recursive: true })
  for (;;) {
    try {
      writeFileSync(lock, `${process.pid}\n`, { mode: 0o600, flag: 'wx' })
      break
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error
    }
    if (has.lockTakeover && holderIsDead(lock)) release()
    else if (Date.now() < deadline) await sleep(20)
    else throw new Error(`atomic-write: timed out waiting for the writer lock at ${lock}`)
  }
  process.on('exit', release)
  try {
    return await work()
  } finally {
    process.off('exit', release)
    release()
  }
}
