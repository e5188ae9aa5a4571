// Packages of the real 0.1.0-rc.8 installation, which install.mjs links in.

/**
 * The name is a variable because these packages exist only in a laid-out stand-in.
 * @param {string} name
 * @returns {Promise<any>}
 */
export const borrow = (name) => import(name)

/** The real boot library, for the steps that later releases left unchanged. */
export const rc8 = await borrow('rc8-app-boot')
export const { resolveDshHome, dshHomePath } = await borrow('@deepseek-ai/dsh-home-paths')
export const { default: semver } = await borrow('semver')
