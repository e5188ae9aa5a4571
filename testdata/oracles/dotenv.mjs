// Reads a JSON array of base64 files on stdin, and prints what the Harness would find in each as a .env.
import { json } from 'node:stream/consumers'
import { parseEnv } from 'node:util'

const files = /** @type {string[]} */ (await json(process.stdin))
console.log(JSON.stringify(files.map((file) => parseEnv(Buffer.from(file, 'base64').toString('utf8')))))
