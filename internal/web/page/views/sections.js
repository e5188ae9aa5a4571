// The page's sections below the verdict.
import { issuesOf } from '../store.js'
import { faults, outcomeText } from './changes.js'
import { issueList } from './issues.js'
import { button, disclosure, fileChange, named, time } from './parts.js'
/** @import { Changes, Checkpoint, Element, Outcome, Plugin, Status, View } from '../types.js' */

const recentCheckpoints = 4

/** @type {Record<string, string>} */
const phaseDots = { active: 'done', failed: 'error', pending: 'warning', loading: 'ongoing', unloading: 'ongoing' }

/** @param {View} view @param {{title: string, hint?: string | false, action?: Element}} head @param {Element[]} content */
function section({ h }, { title, hint, action }, ...content) {
  return h('section', { className: 'dshd-section', 'aria-label': title },
    h('div', { className: 'dshd-spread' }, h('div', null, h('h3', null, title), hint && h('p', { className: 'dshd-faint' }, hint)), action),
    ...content)
}

/** @param {View} view @param {Element[]} items */
const rows = ({ h }, items) => items.length > 0 && h('ul', { className: 'dshd-rows' }, ...items)

/**
 * The region is there before its text, or a screen reader would not announce it.
 * @param {View} view @param {Outcome | undefined} outcome
 */
function announced(view, outcome) {
  return view.h('div', { className: 'dshd-stack dshd-live', role: 'status' }, outcome && outcomeText(view, outcome), outcome && issueList(view, faults(outcome)))
}

/** @param {View} view */
export function findings(view) {
  const { t, state } = view
  const all = issuesOf(state)
  const [errors, warnings, notes] = ['error', 'warning', 'info'].map((severity) => all.filter((issue) => issue.severity === severity))
  return all.length > 0 && section(view, { title: t.findings },
    issueList(view, [...errors, ...warnings]),
    notes.length > 0 && disclosure(view, t.notes(notes.length), issueList(view, notes)))
}

/** @param {View} view @param {Status} status */
export function switchedOff(view, status) {
  const { h, t, store } = view
  return status.switchedOff.length > 0 && section(view, { title: t.switchedOff }, rows(view, status.switchedOff.map(({ plugin, at }) =>
    h('li', { key: plugin, className: 'dshd-spread' },
      h('div', null, h('p', null, plugin), h('p', { className: 'dshd-faint' }, time(view, at))),
      button(view, t.switchOn, () => store.plan({ plugin }), { about: plugin, starts: { task: 'plan', subject: plugin } })))))
}

/** @param {View} view */
export function model(view) {
  const { t, state, store } = view
  const action = button(view, t.probe, () => store.probe(), { starts: { task: 'probe' } })
  return section(view, { title: t.model, hint: t.probeHint, action }, announced(view, state.busy?.task === 'probe' ? undefined : state.probed))
}

/** @param {View} view @param {Status} status */
export function plugins(view, status) {
  const { t, store } = view
  const isRoutine = (/** @type {Plugin} */ plugin) => plugin.shipped && (plugin.phase === 'active' || !plugin.enabled)
  const routine = status.plugins.filter(isRoutine)
  const action = store.host.insideHarness && !status.restartNeeded && button(view, t.restart, () => store.offerRestart())
  return section(view, { title: t.plugins, hint: status.plugins.length === 0 ? t.noLivePlugins : !store.host.insideHarness && t.blankPageHint, action },
    rows(view, status.plugins.filter((plugin) => !isRoutine(plugin)).map((plugin) => pluginRow(view, plugin))),
    routine.length > 0 && disclosure(view, t.shippedPlugins(routine.length), rows(view, routine.map((plugin) => pluginRow(view, plugin)))))
}

/** @param {View} view @param {Plugin} plugin */
function pluginRow(view, { id, name, enabled, phase, switchable }) {
  const { h, StateDot, t, store } = view
  return h('li', { className: 'dshd-spread' },
    h('p', null, name, id !== name && h('span', { className: 'dshd-faint dshd-beside' }, id)),
    h('div', { className: 'dshd-buttons' },
      switchable && button(view, t.switchOff, () => store.plan({ switchOff: id }), { variant: 'ghost', about: name, starts: { task: 'plan', subject: id } }),
      h('span', { className: 'dshd-phase' }, phaseDots[phase] && h(StateDot, { state: phaseDots[phase] }), named(t.phase, phase || (enabled ? 'idle' : 'off')))))
}

/** @param {View} view @param {Status} status */
export function checkpoints(view, status) {
  const { t, state, store } = view
  const all = status.checkpoints.map((checkpoint) => checkpointRow(view, checkpoint))
  const older = all.slice(recentCheckpoints)
  const action = button(view, t.saveCheckpoint, () => store.saveCheckpoint(), { starts: { task: 'checkpoint' } })
  return section(view, { title: t.checkpoints, hint: t.checkpointHint, action },
    announced(view, state.busy?.task === 'checkpoint' ? undefined : state.saved),
    rows(view, all.slice(0, recentCheckpoints)),
    older.length > 0 && disclosure(view, t.olderCheckpoints(older.length), rows(view, older)))
}

/** @param {View} view @param {Checkpoint} checkpoint */
function checkpointRow(view, { id, shortId, kind, createdAt, pinned }) {
  const { h, t, state, store } = view
  const changes = state.compared?.checkpoint === id && state.compared.changes
  return h('li', { key: id, className: 'dshd-stack' },
    h('div', { className: 'dshd-spread' },
      h('div', null,
        h('p', null, named(t.kind, kind)),
        h('p', { className: 'dshd-faint' }, time(view, createdAt), ` · ${shortId}`, pinned && ` · ${t.pinned}`)),
      h('div', { className: 'dshd-buttons' },
        button(view, t.compare, () => store.compare(id), { variant: 'ghost', about: shortId, expanded: !!changes, starts: { task: 'diff', subject: id } }),
        button(view, t.rollBack, () => store.plan({ checkpoint: id }), { variant: 'ghost', about: shortId, starts: { task: 'plan', subject: id } }))),
    changes && comparison(view, changes))
}

/** @param {View} view @param {Changes} changes */
function comparison(view, { harness, plugins, files }) {
  const { h, t } = view
  const versions = harness ? [harness, ...plugins] : plugins
  return h('div', { className: 'dshd-stack' },
    h('p', { className: 'dshd-soft' }, versions.length + files.length > 0 ? t.changedSince : t.unchanged),
    ...versions.map(({ name, then, now }) => h('p', null, name, h('span', { className: 'dshd-soft dshd-beside' }, `${then ?? t.absent} → ${now ?? t.absent}`))),
    ...files.map((change) => fileChange(view, change)))
}
