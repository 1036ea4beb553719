import { getMetadataStorage } from 'class-validator';

const NO_NUL = '^[^\\u0000]*$';

/** What each validator adds to the schema that the property's type gives. */
const KEYWORDS = {
  isString: () => ({}),
  isBoolean: () => ({}),
  isArray: () => ({}),
  isIn: () => ({}),
  isNumber: () => ({}),
  holds: () => ({}),
  isInt: ({ type }) => ({ type: Array.isArray(type) ? ['integer', 'null'] : 'integer' }),
  min: (_schema, minimum) => ({ minimum }),
  max: (_schema, maximum) => ({ maximum }),
  isLength: (_schema, minLength, maxLength) => ({ minLength, maxLength }),
  maxLength: (_schema, maxLength) => ({ maxLength }),
  isTimeZone: () => ({}),
  isTime: () => ({ format: 'date-time' }),
  matches: (_schema, pattern) => ({ pattern: pattern.source }),
  isBase64: () => ({ contentEncoding: 'base64' }),
  isArgv: () => ({ minItems: 1, items: { type: 'string', pattern: NO_NUL } }),
  areOptionNames: () => ({ items: { type: ['integer', 'string'] } }),
  isEnvironment: () => ({ additionalProperties: { type: 'string', pattern: NO_NUL } }),
  isAbsolutePath: () => ({ pattern: `^/${NO_NUL.slice(1)}` }),
};

/** Adds to the schema of a DTO class what its validators demand. */
export function constrain(schema, shape) {
  for (const rule of getMetadataStorage().getTargetValidationMetadatas(shape, '', false, false)) {
    const { type, name, propertyName, constraints, each } = rule;
    if (type === 'conditionalValidation') continue;
    if (!KEYWORDS[name]) throw new Error(`${import.meta.filename} lacks the validator ${name} of ${shape.name}.`);
    const property = schema.properties[propertyName];
    const target = each ? property.items : property;
    Object.assign(target, KEYWORDS[name](target, ...(constraints ?? [])));
  }
  schema.additionalProperties = false;
}
