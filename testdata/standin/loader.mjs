// Turns the borrowed loader, which gives up at the first failure, into the later one that goes on.
import { borrow } from './borrowed.mjs'
import { isMapping } from './files.mjs'
import { has, SCOPE } from './release.mjs'

const { Entry, EntryGroup, EntryTree, isJsExpr } = await borrow(`${SCOPE}cordis-plugin-loader`)

/** @param {any} row */
function isWellTyped({ name, group, disabled, config, inject }) {
  return typeof name === 'string' && typeof (group ?? false) === 'boolean' && (typeof (disabled ?? false) === 'boolean' || isJsExpr(disabled))
    && (!group || Array.isArray(config ?? [])) && (isMapping(inject) || Array.isArray(inject ?? []))
}

/**
 * The last row with an id wins, and a failure is only logged.
 * @this {any}
 * @param {any[]} rows
 */
async function startRows(rows) {
  this.data = rows
  await Promise.all([...new Map(rows.map((row) => [this.tree.ensureId(row), row]))].map(async ([id, options]) => {
    try {
      if (has.rowValidation && !isWellTyped(options)) throw new TypeError('invalid entry options')
      const entry = Object.assign(this.tree.store[id] ??= new Entry(this.ctx.loader), { parent: this, options })
      if (!entry.disabled) await entry.init()
    } catch (error) {
      this.ctx.logger.error(error)
    }
  }))
}

/**
 * A failed import leaves no fiber, and a failed plugin keeps its own.
 * @this {any}
 */
async function startPlugin() {
  const plugin = this.loader.unwrapExports(await this.parent.tree.import(this.options.name, this.getOuterStack))
  await this._patchContext([])
  this.fiber = this.ctx.registry.plugin(plugin, this.options.config, this.getOuterStack).ctx.fiber
}

/**
 * The borrowed one also notifies those who inject the loader, which restarts a failed one without end.
 * @this {any}
 */
async function settle() {
  while (this.getTasks().length > 0) await Promise.allSettled(this.getTasks())
}

export function tolerateFailures() {
  EntryTree.prototype.await = settle
  EntryGroup.prototype.update = startRows
  Object.assign(Entry.prototype, { _init: startPlugin, _await: async () => {} })
}
