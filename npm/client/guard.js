/** @param {unknown} error */
export const report = (error) => console.warn('dsh-doctor: a part of the plugin is unavailable.', error)

/**
 * Wraps work whose failure may cost a part of the Doctor, and nothing of the Harness.
 * @param {(...args: any[]) => unknown} work
 */
export const guarded = (work) => (/** @type {unknown[]} */ ...args) => {
  try {
    return work(...args)
  } catch (error) {
    report(error)
    return () => {} // Cordis expects something to dispose of
  }
}
