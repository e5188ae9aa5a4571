// Opens each store as a boot does: through the Harness's JSON backend, its schemas and its workspace registry.
import { Buffer } from 'node:buffer'
import { writeFileSync } from 'node:fs'
import { answer, installed } from './installed.mjs'

const { Context } = await installed('cordis')
const { Storage } = await installed('dsh-storage')
const backend = await installed('dsh-storage-json')
const domains = await installed('dsh-storage-domain')
const { WorkspaceRegistry } = await installed('dsh-workspace')
const { messageFeedbackDomainSpec } = await installed('dsh-message-feedback')
const { projectionCacheDomainSpec } = await installed('dsh-session-projection-cache')

await answer(async (/** @type {{ name: string, data: string }} */ { name, data }) => {
  writeFileSync(`${name}.json`, Buffer.from(data, 'base64'))
  const ctx = new Context()
  try {
    ctx.provide('sessionPersistence', { list: () => [] })
    await ctx.plugin(Storage)
    await ctx.plugin(backend, { root: process.cwd() })
    await ctx.plugin(domains, { backend: 'json' })
    if (name === 'workspace') {
      await ctx.plugin(WorkspaceRegistry)
      return { records: ctx.get('workspaceRegistry').list().length }
    }
    const spec = [messageFeedbackDomainSpec, projectionCacheDomainSpec].find((known) => known.name === name)
    return { records: (await ctx.get('storageDomain').open(spec)).table('sessions').size }
  } finally {
    await ctx.fiber.dispose()
  }
})
