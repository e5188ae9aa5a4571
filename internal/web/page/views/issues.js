// Findings, as the engine worded them.
import { identity } from '../store.js'
import { command, disclosure, icon, prose } from './parts.js'
/** @import { Issue, Place, View } from '../types.js' */

/** @param {View} view @param {Issue[]} issues */
export function issueList(view, issues) {
  return issues.length > 0 && view.h('ul', { className: 'dshd-issues' }, ...issues.map((issue) => issueItem(view, issue)))
}

/** @param {View} view @param {Issue} issue */
function issueItem(view, issue) {
  const { h, t } = view
  return h('li', { key: identity(issue), className: 'dshd-card dshd-aside', 'data-tone': issue.severity },
    icon(view, issue.severity, t.severity[issue.severity]),
    h('div', { className: 'dshd-stack' },
      h('div', null, h('h4', null, ...prose(view, issue.title)), h('p', { className: 'dshd-soft' }, ...prose(view, issue.message))),
      ...[issue, ...(issue.related ?? [])].map((spot) => place(view, spot)),
      issue.changed && h('p', { className: 'dshd-soft' }, ...prose(view, issue.changed)),
      issue.evidence && disclosure(view, t.evidence, h('div', { className: 'dshd-code' }, h('pre', null, h('span', { className: 'dshd-line' }, issue.evidence)))),
      ...nextSteps(view, issue),
      h('p', { className: 'dshd-faint' }, [issue.package, issue.code].filter(Boolean).join(' · '))))
}

/** @param {View} view @param {Issue} issue */
export function nextSteps(view, { next = [] }) {
  return next.map((step) => view.h('div', { className: 'dshd-step' },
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
    })),
    excerpt?.label && h('p', { className: 'dshd-label' }, ...prose(view, excerpt.label)))
}

/** @param {View} view @param {string} text @param {NonNullable<Place['excerpt']>} excerpt */
function marked({ h }, text, excerpt) {
  const characters = [...text] // the engine counts code points
  const end = excerpt.offset + Math.max([...excerpt.marked].length, 1)
  return [characters.slice(0, excerpt.offset).join(''), h('mark', null, characters.slice(excerpt.offset, end).join('') || ' '), characters.slice(end).join('')]
}
