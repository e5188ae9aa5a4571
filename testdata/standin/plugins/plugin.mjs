/**
 * A Cordis plugin in object form.
 * @typedef {{ inject?: string[], apply(ctx: any, config: any): unknown }} Plugin
 */
export {}
