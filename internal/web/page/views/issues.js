// Findings, as the engine worded them.
import { identity } from '../store.js'
import { command, disclosure, icon, prose } from './parts.js'
/** @import { Issue, Place, Step, View } from '../types.js' */

const shortEvidence = 240

/** @param {View} view @param {Issue[]} issues */
export function issueList(view, issues) {
  return issues.length > 0 && view.h('ul', { className: 'dshd-issues' }, ...issues.map((issue) => issueItem(view, issue)))
}

/** @param {View} view @param {Issue} issue */
function issueItem(view, issue) {
  const { h, t, state } = view
  const { next = [] } = issue
  // The page has a button for this command.
  const isRepair = (/** @type {Step} */ step) => step.command === state.status?.command
  return h('li', { key: identity(issue), className: 'dshd-card dshd-aside', 'data-tone': issue.severity },
    icon(view, issue.severity, t.severity[issue.severity]),
    h('div', { className: 'dshd-stack' },
      h('div', null, h('h4', null, ...prose(view, issue.title)), h('p', { className: 'dshd-soft' }, ...prose(view, issue.message))),
      ...[issue, ...(issue.related ?? [])].map((spot) => place(view, spot)),
      issue.changed && h('p', { className: 'dshd-soft' }, ...prose(view, issue.changed)),
      issue.evidence && evidence(view, issue.evidence),
      ...nextSteps(view, next.filter((step) => !isRepair(step))),
      next.some(isRepair) && disclosure(view, t.inTerminal, ...nextSteps(view, next.filter(isRepair))),
      h('p', { className: 'dshd-faint' }, [issue.package, issue.code].filter(Boolean).join(' · '))))
}

/** @param {View} view @param {string} text */
function evidence(view, text) {
  const { h, t } = view
  const quoted = h('div', { className: 'dshd-code' }, h('pre', null, h('span', { className: 'dshd-line' }, text)))
  return text.length > shortEvidence ? disclosure(view, t.evidence, quoted) : quoted
}

/** @param {View} view @param {Step[]} steps */
export function nextSteps(view, steps) {
  return steps.map((step) => view.h('div', { className: 'dshd-step' },
    step.description && view.h('p', null, ...prose(view, step.description)),
    step.command && command(view, step.command)))
}

/** @param {View} view @param {Place} spot */
function place(view, { file, line = 0, column, excerpt }) {
  const { h } = view
  return file && h('figure', { className: 'dshd-code' },
    h('figcaption', null, h('span', null, [file, line, column].filter(Boolean).join(':'))),
    excerpt && h('pre', null, ...excerpt.lines.map((text, index) => {
      const above = excerpt.lines.length - 1 - index
      return h('span', { className: 'dshd-line', 'data-number': line - above }, ...(above ? [text] : marked(view, text, excerpt)))
    })))
}

/** @param {View} view @param {string} text @param {NonNullable<Place['excerpt']>} excerpt */
function marked({ h }, text, excerpt) {
  const characters = [...text] // the engine counts code points
  const end = excerpt.offset + Math.max([...excerpt.marked].length, 1)
  return [
    characters.slice(0, excerpt.offset).join(''),
    h('mark', null, characters.slice(excerpt.offset, end).join('') || ' '),
    characters.slice(end).join(''),
    excerpt.label && h('span', { className: 'dshd-label' }, `← ${excerpt.label}`),
  ]
}
