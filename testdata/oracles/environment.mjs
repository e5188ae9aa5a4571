// Says where the Harness takes its home to be for a value of DSH_HOME, and whether it starts with a .env file.
import { writeFileSync } from 'node:fs'
import { answer, installed } from './installed.mjs'

const { loadLayeredEnv } = await installed('dsh-app-boot')
const { resolveDshHome } = await installed('dsh-home-paths')

await answer((/** @type {{ home: string, dotenv: string }} */ { home, dotenv }) => {
  writeFileSync('.env', dotenv)
  loadLayeredEnv('dsh')
  return { home: resolveDshHome(undefined, { DSH_HOME: home }) }
})
