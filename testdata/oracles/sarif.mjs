// Validates the SARIF log on stdin against the 2.1.0 schema that Microsoft ships, and prints what is wrong with it.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)
const Ajv = require('ajv')
const ajv = new Ajv({ schemaId: 'auto', allErrors: true, format: 'full', logger: false })
ajv.addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'))
const validate = ajv.compile(require('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'))
console.log(validate(JSON.parse(readFileSync(0, 'utf8'))) ? 'valid' : ajv.errorsText(validate.errors))
