// What the oracles that call the installed Harness share. Usage: node <oracle> <node_modules>
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'

/** The manifest from which the Harness looks its own packages up. */
export const anchor = join(process.argv[2] ?? '', '@deepseek-ai/dsh/package.json')

/** @param {string} name one of the Harness's packages, without the scope */
export function installed(name) {
  return import(pathToFileURL(createRequire(anchor).resolve(`@deepseek-ai/${name}`)).href)
}

/**
 * Answers each question of the JSON array on stdin. What `judge` throws becomes `{ error }`.
 * @template Question
 * @param {(question: Question) => unknown} judge
 */
export async function answer(judge) {
  const answers = []
  for (const question of /** @type {Question[]} */ (await json(process.stdin))) {
    try {
      answers.push(await judge(question))
    } catch (error) {
      answers.push({ error: String(error) })
    }
  }
  console.log(JSON.stringify(answers))
}
