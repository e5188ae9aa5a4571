// esbuild bundles a style sheet as its text.
declare module '*.css' {
  const text: string
  export default text
}

// The Harness's page supplies this module, which has no package to take types from.
declare module '@deepseek-ai/dsh-client-ui-primitives'
