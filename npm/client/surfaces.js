// The Doctor's places in the Harness's frame: Settings, the sidebar and the overlay.
import { createElement as h, Fragment, useEffect, useRef } from 'react'
import { moveFocus } from '../../internal/web/page/kit.js'
import { conditionOf, unreachable } from '../../internal/web/page/store.js'
import { looks, page } from '../../internal/web/page/views/page.js'
import { closeButton, icon } from '../../internal/web/page/views/parts.js'
import { Contained, Tooltip, useView } from './kit.js'
/** @import { Store } from '../../internal/web/page/store.js' */

/** @type {Record<string, string>} */
const toneDots = { ok: 'done', warning: 'warning', error: 'error' }

/** @param {{store: Store}} props */
export function DoctorPage({ store }) {
  const view = useView(store)
  const root = useRef(null)
  const { focus } = view.state
  const focusWhenOpened = useRef(focus)
  useEffect(() => {
    if (focus !== focusWhenOpened.current) moveFocus(root.current, focus)
  }, [focus])
  return h('div', { className: 'dshd', ref: root }, page(view))
}

/** @param {{store: Store, wide?: boolean}} props */
export function SidebarAction({ store, wide }) {
  const view = useView(store)
  const { t, StateDot } = view
  const condition = conditionOf(view.state)
  const dot = toneDots[looks[condition].tone]
  const label = t.about(t.doctor, t.glance[condition])
  return h(Tooltip, { label, disabled: wide || view.state.dialogOpen },
    h('button', { type: 'button', className: 'dshd dshd-entry', 'data-wide': !!wide, 'aria-label': label, 'aria-haspopup': 'dialog', onClick: () => store.showDialog(true) },
      icon(view, 'pulse'),
      wide && h('span', null, t.doctor),
      h('span', { className: 'dshd-phase' }, dot && h(StateDot, { state: dot }), wide && t.glance[condition])))
}

/**
 * The emergency entry, and the dialog that every entry opens. Neither needs the sidebar or the conversation.
 * @param {{store: Store}} props
 */
export function Overlay({ store }) {
  const view = useView(store)
  const { t, state } = view
  const wentSilent = state.status && state.outage?.code === unreachable
  const alarm = wentSilent ? t.hostSilent : conditionOf(state) === 'broken' && t.verdict.broken
  return h(Fragment, null,
    h('div', { className: 'dshd dshd-emergency', role: 'status', 'data-tone': 'error' },
      alarm && h('button', { type: 'button', 'aria-haspopup': 'dialog', onClick: () => store.showDialog(true) },
        icon(view, 'error'), h('span', { className: 'dshd-strong' }, alarm), h('span', { className: 'dshd-soft' }, t.openDoctor))),
    state.dialogOpen && h(Dialog, { store }))
}

/**
 * The browser's own dialog, because the Harness's Modal lets the keyboard wander behind it.
 * @param {{store: Store}} props
 */
function Dialog({ store }) {
  const view = useView(store)
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null))
  const close = () => dialog.current?.close()
  useEffect(() => {
    dialog.current?.showModal()
    moveFocus(dialog.current, { on: 'verdict' })
  }, [])
  const onClose = () => {
    // A repair may have removed the entry to which the browser would give the focus back.
    const focusIsLost = document.activeElement === document.body || dialog.current?.contains(document.activeElement)
    const entry = document.querySelector('.dshd-emergency > button') ?? document.querySelector('.dshd-entry')
    if (focusIsLost && entry instanceof HTMLElement) entry.focus()
    store.showDialog(false)
  }
  const onMouseDown = (/** @type {import('react').MouseEvent} */ event) => event.target === dialog.current && close()
  return h('dialog', { ref: dialog, className: 'dshd dshd-dialog', 'aria-label': view.t.doctor, onClose, onMouseDown },
    closeButton(view, view.t.close, close),
    h('div', { className: 'dshd-scroll' }, h(Contained, { store }, h(DoctorPage, { store }))))
}
