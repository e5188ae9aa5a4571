// What the browser scripts share. cmd/dsh-doctor/pages_test.go builds a machine and runs one of them on it.
import assert from 'node:assert/strict'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'
/** @import { BrowserContextOptions, Locator, Page } from 'playwright-core' */

/** @type {{url: string, home: string, project: string, secret: string, markup: string}} */
export const given = JSON.parse(process.argv[2])

/** @param {string} name a file under DSH_HOME */
export const read = (name) => readFileSync(join(given.home, name), 'utf8')

/** @param {string} name @param {string} text */
export const write = (name, text) => writeFileSync(join(given.home, name), text)

/** @param {Page | Locator} scope @param {string | RegExp} name */
export const button = (scope, name) => scope.getByRole('button', { name, exact: true })

/** @param {Page | Locator} scope @param {string | RegExp} name */
export const heading = (scope, name) => scope.getByRole('heading', { name, exact: true })

/** @param {Page | Locator} scope @param {string | RegExp} name */
export const region = (scope, name) => scope.getByRole('region', { name, exact: true })

/** @param {Locator} target */
export const hasFocus = (target) => target.and(target.page().locator(':focus')).waitFor()

/**
 * Reaches a control with Tab alone, requires that its focus shows, and presses a key.
 * @param {Locator} target
 */
export async function byKeyboard(target, key = 'Enter') {
  const { keyboard } = target.page()
  await target.and(target.page().locator(':not([aria-disabled=true])')).waitFor()
  for (let tabs = 0; !(await target.evaluate((element) => element === document.activeElement)); tabs++) {
    assert.ok(tabs < 60, `Tab does not reach ${target}`)
    await keyboard.press('Tab')
  }
  assert.equal(await target.evaluate((element) => getComputedStyle(element).outlineStyle), 'solid', `the focus on ${target} does not show`)
  await keyboard.press(key)
}

/** @param {Locator} scope */
export async function showsMarkupAsText(scope) {
  await scope.getByText(given.markup).first().waitFor()
  assert.equal(await scope.locator('img, b').count(), 0, 'markup became elements')
}

/** @param {Locator} scope */
export async function showsNothingPrivate(scope) {
  const text = (await scope.textContent()) ?? ''
  assert.ok(!text.includes(given.secret) && !text.includes(given.home), text)
}

/**
 * Saves a picture in $DSH_DOCTOR_SHOTS, if that is set, in both themes and in a narrow window.
 * @param {Page} page @param {string} name
 */
export async function shoot(page, name) {
  const folder = process.env.DSH_DOCTOR_SHOTS
  if (!folder) return
  const usual = page.viewportSize() ?? { width: 0, height: 0 }
  for (const [variant, colorScheme, width] of /** @type {const} */ ([['dark', 'dark', usual.width], ['narrow', 'light', 420], ['light', 'light', usual.width]])) {
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize({ ...usual, width })
    await page.waitForTimeout(500) // the Harness animates its columns
    await page.screenshot({ path: join(folder, `${name}-${variant}.png`) })
  }
}

/**
 * Runs steps on a page. Any exception in it, and any error in its console that `excused` does not match, fails the run.
 * @param {BrowserContextOptions} options
 * @param {(page: Page, excusing: (excused: RegExp, steps: () => Promise<void>) => Promise<void>) => Promise<void>} steps
 */
export async function drive(options, steps) {
  const executablePath = process.env.PATH?.split(delimiter).map((folder) => join(folder, 'chromium')).find(existsSync)
  assert.ok(executablePath, 'these tests need chromium on PATH')
  const browser = await chromium.launch({ executablePath })
  const page = await browser.newPage({ viewport: { width: 1180, height: 820 }, permissions: ['clipboard-read', 'clipboard-write'], ...options })
  page.setDefaultTimeout(120_000)
  /** @type {string[]} */
  let errors = []
  page.on('pageerror', (error) => errors.push(String(error.stack)))
  page.on('console', (message) => {
    if (message.type() === 'error' || message.text().startsWith('dsh-doctor:')) errors.push(message.text())
  })
  try {
    await steps(page, async (excused, noisySteps) => {
      assert.deepEqual(errors, [])
      await noisySteps()
      errors = errors.filter((error) => !excused.test(error))
    })
    assert.deepEqual(errors, [])
  } catch (error) {
    console.error(errors, await page.locator('body').ariaSnapshot({ timeout: 5000 }).catch(String))
    throw error
  } finally {
    await browser.close()
  }
}
