import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';

export const DOCUMENT = JSON.parse(readFileSync(new URL('../../apps/gateway/openapi.json', import.meta.url), 'utf8'));

/** Each as `GET /api/runs/{run}`, with its operation. */
export const ROUTES = new Map(
  Object.entries(DOCUMENT.paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
  ),
);

const ajv = new Ajv({ strict: false });
ajv.addSchema({ components: closed(DOCUMENT.components) }, 'belay');

/** What is wrong with a value under a schema of the document. A field that it does not describe is wrong too. */
export function problemsUnder(schema, value) {
  const validate = ajv.compile(JSON.parse(JSON.stringify(closed(schema)).replaceAll('"#/', '"belay#/')));
  return validate(value) ? [] : validate.errors;
}

function closed(part) {
  return JSON.parse(JSON.stringify(part), (_key, value) =>
    value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
  );
}
