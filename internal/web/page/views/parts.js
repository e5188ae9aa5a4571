// The small pieces that all views share. Text is only ever a child of an element, so markup in it stays text.
import { tags } from '../strings.js'
/** @import { Element, FileChange, State, View } from '../types.js' */

const ring = 'M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13z'
const shapes = {
  pulse: 'M1 8.5h3l2-6 4 11 2-5h3',
  ok: `${ring}M5.3 8.2l1.9 1.9 3.5-3.9`,
  error: `${ring}M8 4.8v3.8M8 11.1v.1`,
  warning: 'M8 2l6.5 11.5h-13zM8 6.6v3M8 11.5v.1',
  info: `${ring}M8 7.4v3.8M8 4.9v.1`,
  restart: 'M13.5 8a5.5 5.5 0 1 1-1.9-4.2M12.2 1.5v2.8H9.4',
  power: 'M8 1.8v5.7M4.6 4a5.5 5.5 0 1 0 6.8 0',
  close: 'M3.5 3.5l9 9M12.5 3.5l-9 9',
}

/** @typedef {keyof typeof shapes} Shape */

/** @param {View} view @param {Shape} shape @param {string} [label] */
export function icon({ h }, shape, label) {
  const meaning = label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true }
  return h('svg', { className: 'dshd-icon', viewBox: '0 0 16 16', 'data-shape': shape, ...meaning }, h('path', { d: shapes[shape] }))
}

/**
 * A sentence, with its `backquoted` parts set as code.
 * @param {View} view @param {string} text
 */
export const prose = ({ h }, text) => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h('code', null, part) : part))

/**
 * Words a value from the engine. One that is newer than these strings shows as it came.
 * @param {Record<string, string>} names @param {string} value
 */
export const named = (names, value) => (Object.hasOwn(names, value) ? names[value] : value)

/** @param {View} view @param {string} timestamp */
export function time({ h, state }, timestamp) {
  return h('time', { dateTime: timestamp }, new Date(timestamp).toLocaleString(tags[state.lang], { dateStyle: 'medium', timeStyle: 'short' }))
}

/**
 * A button that waits while the store is busy. It is never `disabled`, which would drop the keyboard's focus.
 * @param {View} view @param {string} label @param {() => unknown} onClick
 * @param {{variant?: string, size?: string, starts?: State['busy'], about?: string, off?: boolean, expanded?: boolean}} [options]
 */
export function button({ h, Button, StateDot, state: { busy }, t }, label, onClick, { variant = 'outline', size = 'sm', starts, about, off, expanded } = {}) {
  const waiting = !!busy || !!off
  const running = busy && busy.task === starts?.task && busy.subject === starts.subject
  return h(Button, {
    variant,
    size,
    className: running ? 'dshd-button dshd-running' : 'dshd-button',
    'aria-disabled': waiting,
    'aria-label': about && t.about(label, about),
    'aria-expanded': expanded,
    onClick: waiting ? undefined : onClick,
  }, running && h(StateDot, { state: 'ongoing' }), label)
}

/** @param {View} view @param {string} label @param {() => unknown} onClick */
export function closeButton(view, label, onClick) {
  return view.h('button', { type: 'button', className: 'dshd-close', 'aria-label': label, onClick }, icon(view, 'close'))
}

/** @param {View} view @param {string} text */
export function command({ h, Button, state, store, t }, text) {
  const copied = state.copied === text
  return h('div', { className: 'dshd-command' },
    h('code', null, text),
    h(Button, { variant: 'ghost', size: 'sm', className: 'dshd-button', 'aria-label': t.copyCommand(text), onClick: () => store.copy(text) }, copied ? t.copied : t.copy),
    h('span', { className: 'dshd-unseen', role: 'status' }, copied && t.copied))
}

/** @param {View} view @param {string} summary @param {Element[]} content */
export function disclosure({ h }, summary, ...content) {
  return h('details', { className: 'dshd-more' }, h('summary', null, summary), ...content)
}

/** @type {Record<string, string>} */
const diffLineKinds = { '+': 'added', '-': 'removed', ' ': 'kept', '@': 'hunk' }

/** @param {View} view @param {FileChange} change */
export function fileChange(view, { file, status, diff }) {
  const { h, t } = view
  return h('figure', { className: 'dshd-code' },
    h('figcaption', null, h('span', null, file), h('span', null, named(t.fileStatus, status))),
    diff && h('pre', null, ...diff.split('\n').map((line) => diffLine(view, line))))
}

/** @param {View} view @param {string} line */
function diffLine({ h }, line) {
  const kind = diffLineKinds[line[0]]
  const signed = kind && kind !== 'hunk'
  return h('span', { className: 'dshd-line', 'data-kind': kind }, signed && h('span', { className: 'dshd-sign' }, line[0]), signed ? line.slice(1) : line)
}
