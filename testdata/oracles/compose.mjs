// Composes profiles with the Harness's own code, in the order in which its launcher does.
import { join } from 'node:path'
import { anchor, answer, installed } from './installed.mjs'

const { composeEntries, loadOptionalPatches, loadOverlayPatches, loadProfile } = await installed('dsh-app-boot')

/** @typedef {{ home: string, profile: string, overlays: string[] | null, files: string[] }} Stack */

/** @param {string} file */
function accepts(file) {
  try {
    return Boolean(loadOverlayPatches('dsh', file))
  } catch {
    return false
  }
}

/**
 * @param {Stack} stack
 * @returns {unknown[]}
 */
function readLayers({ home, profile, overlays }) {
  const loaded = loadProfile('dsh', profile, anchor, home)
  return [
    ...loaded.layers.map((/** @type {{ patches: unknown }} */ layer) => layer.patches),
    loaded.patches,
    loadOptionalPatches('dsh', join(home, 'cordis.patch.yml')) ?? [],
    ...(overlays ?? []).map((file) => loadOverlayPatches('dsh', file)),
  ]
}

await answer((/** @type {Stack} */ stack) => {
  const accepted = Object.fromEntries(stack.files.map((file) => [file, accepts(file)]))
  /** @type {string[]} */
  const warnings = []
  let layers
  try {
    layers = readLayers(stack)
    const rows = composeEntries(layers, (/** @type {string} */ line) => warnings.push(line))
    return { accepted, read: true, rows, warnings }
  } catch (error) {
    return { accepted, read: layers !== undefined, error: String(error) }
  }
})
