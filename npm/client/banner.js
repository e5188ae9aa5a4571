// The recovery banner above the composer. It hands the Harness's failure code to the engine, which says why.
import { createElement as h, useEffect, useRef, useState } from 'react'
import { nextSteps } from '../../internal/web/page/views/issues.js'
import { terminalWay } from '../../internal/web/page/views/page.js'
import { closeButton, icon, prose } from '../../internal/web/page/views/parts.js'
import { useView } from './kit.js'
/** @import { Store } from '../../internal/web/page/store.js' */
/** @import { Issue, Refusal } from '../../internal/web/page/types.js' */

/** The Harness announces a failure a moment before the turn that holds its code. */
const codeArrivesMs = 300

/**
 * What went wrong last in a session. The Harness's message is left where it is, because it may quote a key.
 * @param {any} session the Harness's snapshot of it
 * @returns {{code?: string, status?: number} | undefined}
 */
function failureOf(session) {
  const refusal = session?.openError ?? (session?.promptError?.op === 'send' && session.promptError.error)
  if (refusal) return refusal
  if (session?.lastAgentError == null) return undefined
  const timeline = session.chat?.timeline
  return timeline?.turns.get(timeline.turnOrder.at(-1))?.end?.data.reason?.error ?? {}
}

/** @param {{store: Store, sessionId: string, useSession: <T>(select: (session: unknown) => T) => T}} props */
export function Banner({ store, sessionId, useSession }) {
  const failed = useSession((session) => !!failureOf(session))
  const failure = useSession((session) => failureOf(session)?.code)
  const httpStatus = useSession((session) => failureOf(session)?.status)
  return failed ? h(Explanation, { key: sessionId, store, session: sessionId, failure, httpStatus }) : null
}

/** @param {{store: Store, session: string, failure?: string, httpStatus?: number}} props */
function Explanation({ store, session, failure, httpStatus }) {
  const view = useView(store)
  const { t, Button, state: { lang } } = view
  const [dismissed, setDismissed] = useState(false)
  const [reply, setReply] = useState(/** @type {{value?: {issues: Issue[]}, error?: Refusal} | null} */ (null))
  const noted = useRef(false)
  useEffect(() => {
    let wanted = true
    const explain = async () => {
      const answer = await store.ask('explain', { session, failure, httpStatus })
      if (!wanted) return
      setReply(answer)
      // Asking again in another language must not bring back a failure that a probe has since disproved.
      if (!noted.current || store.state.explained) store.notePrompt(answer.value?.issues)
      noted.current = true
    }
    const timer = setTimeout(explain, failure ? 0 : codeArrivesMs)
    return () => {
      wanted = false
      clearTimeout(timer)
    }
  }, [store, session, failure, httpStatus, lang])
  useEffect(() => () => store.notePrompt(undefined), [store])
  if (dismissed) return null

  const cause = reply?.value?.issues[0]
  const message = reply ? (cause?.message ?? reply.error?.message ?? t.unexplained) : t.explaining
  return h('section', { className: 'dshd dshd-banner dshd-aside', 'data-tone': 'error', 'aria-label': t.doctor },
    icon(view, 'error'),
    h('div', { className: 'dshd-stack' },
      h('div', { role: 'alert' },
        h('p', { className: 'dshd-strong' }, ...prose(view, cause?.title ?? t.promptFailed)),
        h('p', { className: 'dshd-soft' }, ...prose(view, message))),
      ...nextSteps(view, cause?.next ?? []),
      reply?.error && terminalWay(view)),
    h('div', { className: 'dshd-buttons' },
      h(Button, { variant: 'outline', size: 'sm', className: 'dshd-button', 'aria-haspopup': 'dialog', onClick: () => store.showDialog(true) }, t.openDoctor),
      closeButton(view, t.dismiss, () => setDismissed(true))))
}
