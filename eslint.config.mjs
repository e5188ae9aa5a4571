import js from '@eslint/js'
import { defineConfig, globalIgnores } from 'eslint/config'
import globals from 'globals'

const browserCode = ['internal/web/page/**', 'npm/client/**']

export default defineConfig(
  globalIgnores(['bin/', 'dist/']),
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { ignores: browserCode, languageOptions: { globals: globals.node } },
  // A Playwright script runs in Node.js, and the functions that it hands to the page run there.
  { files: [...browserCode, 'npm/e2e/**'].map((folder) => `${folder}/*.{js,mjs}`), languageOptions: { globals: globals.browser } },
)
