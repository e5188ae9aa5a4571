// Lists, loads and resumes session logs with the Harness's own persistence, inbox and token meter. Writes nothing.
import { basename, dirname } from 'node:path'
import { answer, installed } from './installed.mjs'

const { Context } = await installed('cordis')
const { SessionStore } = await installed('dsh-session')
const { JsonlSessionPersistence } = await installed('dsh-session-persistence-jsonl')

/** @typedef {{ path: string, loadOnly: boolean, withOthers: boolean }} Question */
/** @typedef {{ type: string, id?: unknown, toolCallId?: unknown }} Block */

/** @param {Question} question */
function storeFor({ path, withOthers }) {
  const folder = dirname(path)
  const ctx = new Context()
  new SessionStore(ctx)
  const compression = path.endsWith('.zstd') ? 'zstd' : 'none'
  const store = new JsonlSessionPersistence(ctx, { root: dirname(dirname(folder)), compression })
  if (!withOthers) {
    store.listProjectDirs = () => [dirname(folder)]
    store.listSessionDirs = () => [folder]
  }
  return { ctx, store }
}

/**
 * The rule of the model API, which is not the Harness's code: results come straight after their calls.
 * @param {{ role: string, content: Block[] }[]} messages
 */
function checkToolPairs(messages) {
  const unanswered = new Set()
  for (const message of messages) {
    const answered = message.content.flatMap((block) => (block.type === 'tool-result' ? [block.toolCallId] : []))
    if (!answered.every((id) => unanswered.delete(id))) throw new Error('a result without a call')
    if (answered.length === 0 && unanswered.size > 0) break
    if (message.role !== 'assistant') continue
    message.content.filter((block) => block.type === 'tool-call').forEach((call) => unanswered.add(call.id))
  }
  if (unanswered.size > 0) throw new Error('a call without a result')
}

await answer(async (/** @type {Question} */ question) => {
  const { ctx, store } = storeFor(question)
  const id = basename(dirname(question.path)).replace(/~(\w{4})/g, (_, unit) => String.fromCharCode(Number(`0x${unit}`)))
  const result = { stage: 'list', error: '', events: 0, prompts: 0, healed: false }
  try {
    if (!question.loadOnly && !(await store.list()).some((/** @type {{ id: string }} */ header) => header.id === id)) {
      return { ...result, stage: 'hidden' }
    }
    result.stage = 'load'
    const { session, inspection, closers, tornMarker } = await store.coordinator.prepareCore(id)
    result.events = inspection.events.length - closers.length
    result.healed = closers.length > 0 || tornMarker !== undefined
    for (const { type, data } of inspection.events) result.prompts += Number(type === 'user/message' && data.source.kind === 'user')
    if (!question.loadOnly) {
      const [{ Inbox }, { TokenMeter }] = await Promise.all([installed('dsh-agent'), installed('dsh-token-meter')])
      result.stage = 'resume'
      new Inbox(session, {})
      result.stage = 'compact'
      new TokenMeter(ctx, {}).measure(session)
      result.stage = 'model'
      checkToolPairs(session.deriveMessages())
    }
    return { ...result, stage: '' }
  } catch (error) {
    return { ...result, error: String(error) }
  }
})
