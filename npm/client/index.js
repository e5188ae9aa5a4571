// The plugin's browser half. A service named here that the page lacks would blank the whole UI, so none is.
/** @type {string[]} */
export const inject = []

export function apply() {}
