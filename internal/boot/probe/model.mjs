// One tiny request to the default model, outside any session.
import { randomUUID } from 'node:crypto'

/**
 * @param {{ get(name: string): any }} ctx
 * @param {number} patienceMs
 * @returns {Promise<{ provider: string, model: string, code: string, httpStatus?: number } | undefined>} Undefined when this profile has no model.
 */
export async function askModel(ctx, patienceMs) {
  const selection = ctx.get('agentDefaultModel')?.currentSelection()
  if (!selection || !ctx.get('llm')) return undefined
  const reply = { provider: selection.provider, model: selection.model, code: 'EMPTY_RESPONSE' }
  const messages = [{ id: randomUUID(), role: 'user', source: { kind: 'user' }, content: [{ type: 'text', text: 'hi' }] }]
  try {
    for await (const chunk of ctx.get('llm').stream({ ...selection, maxTokens: 8, signal: AbortSignal.timeout(patienceMs), messages })) {
      if (chunk.type !== 'finish') continue
      const { kind, failure } = chunk.reason
      return { ...reply, code: kind === 'aborted' ? 'ABORTED' : failure?.code ?? '', httpStatus: failure?.status }
    }
    return reply
  } catch (error) {
    return { ...reply, code: String(/** @type {{ code?: string }} */ (error).code ?? 'UNKNOWN') }
  }
}
