// Prints the plugin's browser half as the one classic script that the Harness's page loads.
import { build } from 'esbuild'

await build({
  entryPoints: ['npm/client/index.js'],
  bundle: true,
  format: 'cjs',
  target: 'es2022',
  charset: 'utf8',
  loader: { '.css': 'text' },
  external: ['react', '@deepseek-ai/dsh-client-ui-primitives'],
  banner: { js: `window.__ModuleLoader__.load({ id: "dsh-doctor", factory(require) {\n"use strict";\nconst module = { exports: {} };` },
  footer: { js: 'return module.exports;\n} });' },
})
