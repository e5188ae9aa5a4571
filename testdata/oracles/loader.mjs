// Runs the patch of each given profile folder on the Harness's loader, and lists the plugins that it started.
import { join } from 'node:path'
import { answer, installed } from './installed.mjs'

const { boot, loadOverlayPatches } = await installed('dsh-app-boot')

await answer(async (/** @type {string} */ dir) => {
  const ctx = await boot('dsh', join(dir, 'cordis.yml'), loadOverlayPatches('dsh', join(dir, 'cordis.patch.yml')))
  const running = [...ctx.loader.entries()]
    .filter((entry) => entry.fiber && !entry.options.name.startsWith('cordis:'))
    .map((entry) => String(entry.options.id))
  await ctx.fiber.dispose()
  return { running: running.sort() }
})
