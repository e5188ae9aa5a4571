// Finds the Doctor's binary in this platform's package, for the launcher and the Host half.
const fs = require('node:fs')
const path = require('node:path')

/** @typedef {{ en: string, zh: string }} Text */

/** @param {string} name */
function installed(name) {
  try {
    const manifest = require.resolve(`${name}/package.json`)
    const { version, binarySize } = JSON.parse(fs.readFileSync(manifest, 'utf8'))
    return { dir: path.dirname(manifest), version, binarySize }
  } catch {
    return undefined
  }
}

/**
 * Some ways of copying node_modules drop the execute bit.
 * @param {string} file
 */
function makeRunnable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK)
  } catch {
    fs.chmodSync(file, 0o755)
    fs.accessSync(file, fs.constants.X_OK) // still fails on a noexec mount
  }
}

/**
 * @param {string} name
 * @param {unknown} error
 * @returns {Text}
 */
function cannotRun(name, error) {
  const code = /** @type {NodeJS.ErrnoException} */ (error).code
  return {
    en: `The Doctor's binary in ${name} cannot be run (${code}). It may be damaged, held by an antivirus, or in a folder that allows no programs.`,
    zh: `无法运行 ${name} 中的 Doctor 程序（${code}）。它可能已损坏、被杀毒软件拦截，或所在文件夹不允许运行程序。`,
  }
}

/**
 * Looks afresh each time, since a package can be added while a Harness runs.
 * @returns {{ name: string, tarball?: string } & ({ file: string } | { problem: Text })} tarball is the file to install, if one would help.
 */
function findBinary() {
  /** @type {{ version: string, optionalDependencies: Record<string, string> }} */
  const { version, optionalDependencies } = JSON.parse(fs.readFileSync(path.join(__dirname, 'package.json'), 'utf8'))
  const platform = `${process.platform}-${process.arch}`
  const name = `dsh-doctor-${platform}`
  if (!(name in optionalDependencies)) {
    return { name, problem: {
      en: `The Doctor has no binary for ${platform}. Build it from its source with Go.`,
      zh: `Doctor 没有适用于 ${platform} 的程序。请用 Go 从源码构建。`,
    } }
  }
  const wanted = { name, tarball: `${name}-${version}.tgz` }
  const found = installed(name)
  if (!found) {
    const other = Object.keys(optionalDependencies).find(installed)
    return { ...wanted, problem: other ? {
      en: `${other} is installed, but this Node.js needs ${name}. That happens when node_modules is shared between systems, such as Windows and WSL.`,
      zh: `已安装的是 ${other}，但当前 Node.js 需要 ${name}。在不同系统（如 Windows 与 WSL）之间共用 node_modules 时会出现这种情况。`,
    } : {
      en: `The Doctor's binary is in the package ${name}, which is not installed.`,
      zh: `Doctor 程序位于软件包 ${name} 中，该包尚未安装。`,
    } }
  }
  if (found.version !== version) {
    return { ...wanted, problem: {
      en: `dsh-doctor is version ${version}, but ${name} is version ${found.version}.`,
      zh: `dsh-doctor 的版本是 ${version}，而 ${name} 的版本是 ${found.version}。`,
    } }
  }
  const file = path.join(found.dir, process.platform === 'win32' ? 'dsh-doctor.exe' : 'dsh-doctor')
  try {
    // A failed execve aborts Node.js, so the usual damage is looked for first.
    if (fs.statSync(file).size < found.binarySize) {
      return { ...wanted, problem: { en: `The Doctor's binary in ${name} is incomplete.`, zh: `${name} 中的 Doctor 程序不完整。` } }
    }
    makeRunnable(file)
    return { ...wanted, file }
  } catch (error) {
    return { ...wanted, problem: cannotRun(name, error) }
  }
}

module.exports = { findBinary, cannotRun }
