#!/usr/bin/env node
// The dsh-doctor command: runs the binary as if the user had started it. CommonJS, which starts sooner.
const { readFileSync } = require('node:fs')
const { findBinary, cannotRun } = require('./binary.cjs')

const EXIT_CANNOT_RUN = 2
const NPX_POLL_MS = 200
const args = process.argv.slice(2)
const binary = findBinary()

function language() {
  const { DSH_DOCTOR_LANG, LANGUAGE, LC_ALL, LC_MESSAGES, LANG } = process.env
  const flag = /(?:^| )--lang[ =](\S+)/.exec(args.join(' '))?.[1]
  return /^zh/i.test(flag || DSH_DOCTOR_LANG || LANGUAGE || LC_ALL || LC_MESSAGES || LANG || Intl.DateTimeFormat().resolvedOptions().locale) ? 'zh' : 'en'
}

/** @param {import('./binary.cjs').Text} problem */
function refuse(problem) {
  const lang = language()
  const { tarball } = binary
  const advice = tarball && {
    en: `Put ${tarball} beside the dsh-doctor tarball, and install that again. In a Harness profile, add both files.`,
    zh: `请把 ${tarball} 放在 dsh-doctor 压缩包旁边，然后重新安装。在 Harness profile 中，请同时添加这两个文件。`,
  }[lang]
  const error = advice ? `${problem[lang]}\n${advice}` : problem[lang]
  if (args.includes('--json')) console.log(JSON.stringify({ formatVersion: 1, error, exitCode: EXIT_CANNOT_RUN }))
  else console.error(`dsh-doctor: ${error}`)
  process.exitCode = EXIT_CANNOT_RUN
}

/** Whether a terminal's Ctrl-C goes to our process group, and so to the binary too. */
function inForeground() {
  try {
    const groups = require('node:child_process').execFileSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)], { encoding: 'utf8' })
    const [own, foreground] = groups.trim().split(/\s+/)
    return own === foreground
  } catch {
    return require('node:tty').isatty(0)
  }
}

/**
 * npx runs us through `sh -c`. Debian's sh stays in between, and dies of a SIGTERM without passing it on.
 * @returns {string | undefined} The process id of the npx behind such a shell, while both live.
 */
function npxBehindShell() {
  const { npm_lifecycle_event: event, npm_lifecycle_script: script } = process.env
  if (process.platform !== 'linux' || event !== 'npx' || !script) return undefined
  try {
    const [, flag, command] = readFileSync(`/proc/${process.ppid}/cmdline`, 'utf8').split('\0')
    if (flag !== '-c' || !command.startsWith(script)) return undefined
    return /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${process.ppid}/status`, 'utf8'))?.[1]
  } catch {
    return undefined
  }
}

/**
 * For Windows, a Node.js without execve, and an npx that must be watched.
 * @param {string} file
 * @param {string} [npx]
 */
function runAsChild(file, npx) {
  // A Windows console tells every process itself, and there kill would end the binary in mid-repair.
  const windows = process.platform === 'win32'
  /** @type {NodeJS.Signals[]} */
  const signals = windows ? ['SIGINT', 'SIGBREAK', 'SIGHUP'] : ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP']
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    const fromKeyboard = signal === 'SIGINT' || signal === 'SIGQUIT'
    if (!windows && !(fromKeyboard && inForeground())) child.kill(signal)
  }
  for (const signal of signals) process.on(signal, forward)
  const stopWithNpx = () => child.killed || npxBehindShell() === npx || child.kill('SIGTERM')
  if (npx) setInterval(stopWithNpx, NPX_POLL_MS).unref()

  const child = require('node:child_process').spawn(file, args, { stdio: 'inherit' })
  child.on('error', (error) => refuse(cannotRun(binary.name, error)))
  child.on('exit', (status, signal) => {
    if (!signal) process.exit(status)
    process.exitCode = 128 + require('node:os').constants.signals[signal] // for a signal that Node.js ignores
    process.removeAllListeners(signal)
    process.kill(process.pid, signal)
  })
}

if ('problem' in binary) {
  refuse(binary.problem)
} else {
  try {
    const npx = npxBehindShell()
    if (process.execve && process.platform !== 'win32' && !npx) process.execve(binary.file, [binary.file, ...args], process.env)
    else runAsChild(binary.file, npx)
  } catch (error) {
    refuse(cannotRun(binary.name, error))
  }
}
