// Lays out the packages around a copy of this folder. Usage: node <@deepseek-ai/dsh>/lib/install.mjs <real node_modules>
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

const root = join(import.meta.dirname, '../../..')
const shared = [
  ...['cordis', 'cordis-plugin-group', 'cordis-plugin-include', 'cordis-plugin-loader', 'cosmokit', 'schemastery', 'dsh-home-paths'].map((name) => `@deepseek-ai/${name}`),
  'commander', 'js-yaml', 'semver', 'yaml',
]

/** @param {string[]} parts a path under node_modules, whose folder is made */
function place(...parts) {
  const path = join(root, ...parts)
  mkdirSync(dirname(path), { recursive: true })
  return path
}

for (const name of shared) symlinkSync(join(process.argv[2], name), place(name))
for (const name of ['app-boot', 'client-modules']) symlinkSync(join(process.argv[2], `@deepseek-ai/dsh-${name}`), place(`rc8-${name}`))

// These need the links above.
const { borrow } = await import('./borrowed.mjs')
const { anchor, has, SCOPE, version } = await import('./release.mjs')
const { bundles, modules } = await import('./shipped.mjs')
const { markers } = await import('./markers.mjs')
const { dump } = await borrow('js-yaml')
const { entryListSchema } = await borrow(`${SCOPE}cordis-plugin-include`)

/** @type {Record<string, any>} */
const manifests = {}

/** @param {string} name */
const manifestOf = (name) => manifests[name] ??= { name, version, type: 'module', exports: { './package.json': './package.json' } }

/**
 * @param {string} specifier
 * @param {string} source
 */
function addSource(specifier, source) {
  const [scope, name, subpath] = specifier.split('/')
  const file = `./lib/${subpath ?? 'index'}.js`
  manifestOf(`${scope}/${name}`).exports[subpath ? `./${subpath}` : '.'] = file
  appendFileSync(place(scope, name, file), source + '\n')
}

for (const [specifier, source] of modules) addSource(specifier, source)
for (const [name, texts] of Object.entries(markers)) addSource(`${SCOPE}dsh-${name}`, `/*\n${texts.filter(Boolean).join('\n')}\n*/`)
for (const [name, files] of Object.entries(bundles)) {
  const paths = Object.keys(files).map((file) => `./${file}`)
  manifestOf(`${SCOPE}dsh-${name}`).dsh = { bundle: { patch: has.patchLists && paths.length > 1 ? paths : paths[0] } }
  for (const [file, patch] of Object.entries(files)) writeFileSync(place(`${SCOPE}dsh-${name}`, file), dump(patch, { schema: entryListSchema }))
}
for (const manifest of Object.values(manifests)) writeFileSync(place(manifest.name, 'package.json'), JSON.stringify(manifest))

const dependencies = Object.fromEntries([...shared, ...Object.keys(manifests)].map((name) => [name, '*']))
writeFileSync(anchor, JSON.stringify({ name: `${SCOPE}dsh`, version, type: 'module', bin: { dsh: 'lib/bin.js' }, dependencies }))
writeFileSync(join(import.meta.dirname, 'bin.js'), "#!/usr/bin/env node\nimport './cli.mjs'\n", { mode: 0o755 })
