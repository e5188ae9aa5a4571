// What the Doctor asks before it changes something, and what it says afterwards.
import { issueList } from './issues.js'
import { button, closeButton, fileChange, icon, prose } from './parts.js'
/** @import { Action, Element, Outcome, State, View } from '../types.js' */

/** @param {View} view @param {NonNullable<State['review']>} review */
export function reviewPanel(view, { plan, goal, selected }) {
  const { h, t, store } = view
  const choosing = !goal.checkpoint && !goal.plugin && !goal.switchOff
  let [title, confirm] = [t.reviewRepairs, t.applyRepairs(selected.length)]
  if (goal.checkpoint) [title, confirm] = [t.reviewRollback, t.confirmRollback]
  if (goal.plugin) [title, confirm] = [t.reviewEnable(goal.plugin), t.confirmEnable]
  if (goal.switchOff) [title, confirm] = [t.reviewSwitchOff, t.confirmEnable]
  return question(view, title, plan.message,
    h('ul', { className: 'dshd-actions' }, ...plan.actions.map((action) => actionItem(view, action, choosing ? selected.includes(action.id) : undefined))),
    button(view, confirm, () => store.apply(), { variant: 'primary', size: 'md', starts: { task: 'apply' }, off: selected.length === 0 }))
}

/** @param {View} view */
export function restartPanel(view) {
  const { t, store } = view
  return question(view, t.restartQuestion, t.restartWarning, null,
    button(view, t.restartNow, () => store.restart(), { variant: 'primary', size: 'md', starts: { task: 'restart' } }))
}

/** @param {View} view @param {string} title @param {string} message @param {Element} content @param {Element} confirm */
function question(view, title, message, content, confirm) {
  const { h, t, store } = view
  return h('section', { className: 'dshd-card dshd-question', 'aria-label': title },
    h('div', null, h('h3', { tabIndex: -1, 'data-focus': 'question' }, title), h('p', { className: 'dshd-soft' }, ...prose(view, message))),
    content,
    h('div', { className: 'dshd-buttons' }, button(view, t.cancel, () => store.dismiss(), { size: 'md' }), confirm))
}

/** @param {View} view @param {Action} action @param {boolean | undefined} checked undefined where there is no choice to make */
function actionItem(view, action, checked) {
  const { h, t, store } = view
  const choosing = checked !== undefined
  const title = h('span', { className: 'dshd-strong' }, ...prose(view, action.title))
  const remarks = [choosing && action.cause && t.cause(action.cause), !action.reversible && t.irreversible].filter(Boolean)
  return h('li', { key: action.id, className: choosing ? 'dshd-stack dshd-choice' : 'dshd-stack' },
    h('div', null,
      choosing ? h('label', null, h('input', { type: 'checkbox', checked, onChange: () => store.toggleAction(action.id) }), title) : title,
      action.description && h('p', { className: 'dshd-soft' }, ...prose(view, action.description)),
      remarks.length > 0 && h('p', { className: 'dshd-faint' }, ...prose(view, remarks.join(' · ')))),
    ...(action.changes ?? []).map((change) => fileChange(view, change)))
}

/** @param {View} view @param {Outcome} outcome */
export function outcomePanel(view, outcome) {
  const { h, t, state, store } = view
  const { undoCheckpoint: checkpoint, retry } = outcome
  return h('section', { className: 'dshd-card dshd-outcome', tabIndex: -1, 'data-focus': 'outcome', 'aria-label': outcome.message },
    outcomeText(view, outcome),
    h('div', { className: 'dshd-buttons' },
      checkpoint && button(view, t.undo, () => store.plan({ checkpoint }), { starts: { task: 'plan', subject: checkpoint } }),
      retry && button(view, t.checkAgain, () => store.plan(retry)),
      !state.review && closeButton(view, t.dismiss, () => store.dismiss())),
    issueList(view, faults(outcome)))
}

/** @param {Outcome} outcome */
export const faults = ({ issues }) => (issues ?? []).filter((issue) => issue.severity !== 'info')

/** @param {View} view @param {Outcome} outcome */
export function outcomeText(view, { ok, message, done = [] }) {
  const { h, t } = view
  return h('div', { className: 'dshd-aside', 'data-tone': ok ? 'ok' : 'error' },
    icon(view, ok ? 'ok' : 'error'),
    h('div', null, h('p', null, ...prose(view, message)), ...done.map((title) => h('p', { className: 'dshd-soft' }, ...prose(view, t.done(title))))))
}
