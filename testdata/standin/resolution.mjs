// How plugins reach the installation's packages and their bundles' dependencies: through links, or in memory.
import { existsSync, globSync, lstatSync, mkdirSync, readFileSync, readlinkSync, realpathSync, rmSync, symlinkSync } from 'node:fs'
import { createRequire, isBuiltin, registerHooks } from 'node:module'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { rc8 } from './borrowed.mjs'
import { withLock } from './files.mjs'
import { anchor, has } from './release.mjs'

/** @import { Profile } from './profile.mjs' */

const PROJECTIONS = '.dsh-module-fallback'
/** A test that signals the Harness while it holds the lock can widen that moment. */
const LOCK_MS = Number(process.env.STANDIN_LOCK_MS ?? 30)

/** @param {string} specifier */
export const packageName = (specifier) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/')

/** @param {string} dir */
const manifestIn = (dir) => JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))

/** @param {string} path */
const linkTarget = (path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined

/**
 * @param {string} from a folder
 * @param {string} name
 */
export function findPackage(from, name) {
  return createRequire(join(from, 'package.json')).resolve.paths(name)?.map((modules) => join(modules, name)).find((dir) => existsSync(join(dir, 'package.json')))
}

/**
 * @param {string[]} roots
 * @returns {Map<string, { dir: string, from: string }>} all that the roots depend on, and who first does
 */
function dependenciesOf(roots) {
  const found = new Map()
  const queue = [...roots]
  for (const from of queue) {
    const { dependencies, peerDependencies } = manifestIn(from)
    for (const name of Object.keys({ ...dependencies, ...peerDependencies })) {
      const dir = !found.has(name) && findPackage(from, name)
      if (!dir) continue
      found.set(name, { dir, from })
      queue.push(dir)
    }
  }
  return found
}

/**
 * @param {string} target
 * @param {string} path
 */
function link(target, path) {
  mkdirSync(dirname(path), { recursive: true })
  rmSync(path, { force: true })
  symlinkSync(target, path)
}

/**
 * @param {Profile} profile
 * @param {ReturnType<typeof dependenciesOf>} installed
 * @param {ReturnType<typeof dependenciesOf>} carried
 */
async function maintainLinks({ dir: profile }, installed, carried) {
  const shared = join(dirname(profile), 'node_modules')
  if (!has.lockedLinks) return rc8.healProfilesModuleFallback(anchor)
  if ([...installed].some(([name, { dir }]) => linkTarget(join(shared, name)) !== dir)) {
    await withLock(shared, () => sleep(LOCK_MS).then(() => rc8.healProfilesModuleFallback(anchor)))
  }
  for (const modules of ['node_modules', `${PROJECTIONS}/node_modules`]) mkdirSync(join(profile, modules), { recursive: true })
  for (const [name, { dir }] of carried) {
    const [projection, local] = [join(profile, PROJECTIONS, 'node_modules', name), join(profile, 'node_modules', name)]
    if (installed.has(name) || lstatSync(local, { throwIfNoEntry: false })) continue
    link(dir, projection)
    link(projection, local)
  }
}

/** @param {string} profile */
function removeProjections(profile) {
  const projections = join(profile, PROJECTIONS, 'node_modules')
  if (!existsSync(projections)) return
  for (const name of globSync(['*', '@*/*'], { cwd: join(profile, 'node_modules') })) {
    const path = join(profile, 'node_modules', name)
    const folder = dirname(linkTarget(path) ?? path)
    if (existsSync(folder) && `${realpathSync(folder)}/`.startsWith(`${realpathSync(projections)}/`)) rmSync(path)
  }
  rmSync(join(profile, PROJECTIONS), { recursive: true })
}

/**
 * The newest hook runs first, so this one wraps a preloaded hook, as the real interception does.
 * @param {Profile} profile
 * @param {ReturnType<typeof dependenciesOf>} supplied
 */
function resolveInMemory({ dir, bundleDirs }, supplied) {
  const profile = realpathSync(dir)
  const linkedBundles = bundleDirs.filter((bundle) => bundle.startsWith(dir) && linkTarget(bundle)).map((bundle) => realpathSync(bundle))
  /**
   * @param {string} name
   * @param {string} importer
   */
  function intercepts(name, importer) {
    if (importer.startsWith(`${dir}/`) || importer.startsWith(`${profile}/`)) {
      const copy = findPackage(importer.endsWith('/') ? importer : dirname(importer), name)
      return !copy?.startsWith(`${dir}/`) && !copy?.startsWith(`${profile}/`)
    }
    return linkedBundles.some((bundle) => importer.startsWith(`${bundle}/`) && manifestIn(bundle).peerDependencies?.[name])
  }
  registerHooks({
    resolve(specifier, context, next) {
      const name = packageName(specifier)
      const from = !isBuiltin(specifier) && supplied.get(name)?.from
      if (!from || !context.parentURL?.startsWith('file:') || !intercepts(name, fileURLToPath(context.parentURL))) return next(specifier, context)
      const parentURL = pathToFileURL(join(from, 'package.json')).href
      if (parentURL === context.parentURL || [...context.conditions].includes('import')) return next(specifier, { ...context, parentURL })
      // require() ignores a changed parent.
      return { url: pathToFileURL(createRequire(parentURL).resolve(specifier)).href, shortCircuit: true }
    },
  })
}

/** @param {Profile} profile */
export async function prepareResolution(profile) {
  const installed = dependenciesOf([dirname(anchor)])
  const carried = dependenciesOf(profile.bundleDirs.map((dir) => realpathSync(dir)))
  if (!has.memoryResolution) return maintainLinks(profile, installed, carried)
  removeProjections(profile.dir)
  resolveInMemory(profile, new Map([...carried, ...installed]))
}
