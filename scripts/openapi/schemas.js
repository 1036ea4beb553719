import { join } from 'node:path';
import generator from 'ts-json-schema-generator';
import { ROOT } from '../set-up.js';

const { createFormatter, createParser, createProgram, DEFAULT_CONFIG, LiteralType, SchemaGenerator, UnionType, ts } =
  generator;

/** Generated clients name their types after the schemas. So a type that is renamed is listed here with its released name. */
const RELEASED_NAMES = {};
/** Lists of words that were released without a name, and so are spelled out wherever they are used. */
const UNNAMED =
  /^(AdapterName|Choice|Grant|HookEvent|Needs|PlanStatus|ProcessStatus|PromptKind|PromptPhase|RefusalCode|RelayerEventType|Risk|Role)$/;

const CONFIG = {
  ...DEFAULT_CONFIG,
  path: join(ROOT, 'libs/contracts/src/api/*.ts'),
  tsconfig: join(ROOT, 'tsconfig.json'),
  skipTypeCheck: true,
  encodeRefs: false,
  sortProps: false,
};

/** The OpenAPI 3.1 schemas of these types of the API's contracts, and of every named type that they use. */
export function schemasOf(typeNames) {
  const program = createProgram(CONFIG);
  const parser = createParser(program, CONFIG, (parsers) => addParsers(parsers, program.getTypeChecker()));
  const schemas = new SchemaGenerator(program, parser, createFormatter(CONFIG), CONFIG);
  const definitions = Object.assign({}, ...typeNames.map((name) => schemas.createSchema(name).definitions));
  const named = Object.keys(definitions)
    .filter(isNamed)
    .map((name) => [releasedName(name), respelled(definitions[name], definitions)]);
  return JSON.parse(JSON.stringify(Object.fromEntries(named)), (key, value) =>
    key === '$ref' ? refTo(releasedName(nameIn(value))).$ref : value,
  );
}

export const refTo = (name) => ({ $ref: `#/components/schemas/${name}` });
const nameIn = (ref) => ref.replace('#/definitions/', '');
const releasedName = (name) => RELEASED_NAMES[name] ?? name;
const isNamed = (name) => /^\w+$/.test(name) && !UNNAMED.test(name);

/** Spells out generic types, gives a list of words one `enum`, as code generators like it, and a tuple `prefixItems`. */
function respelled(schema, definitions) {
  const wordsIn = ({ $ref, anyOf, enum: words, const: only }) =>
    $ref ? wordsIn(definitions[nameIn($ref)]) : (anyOf?.flatMap(wordsIn) ?? words ?? [only]);
  return JSON.parse(JSON.stringify(schema), (key, part) => {
    // A reply may gain fields, so its schema stays open. `constrain` closes those of requests.
    if (key === 'additionalProperties' && part === false) return undefined;
    const { $ref, const: only, items, anyOf, ...rest } = part ?? {};
    if ($ref && !isNamed(nameIn($ref)))
      return { ...respelled({ ...definitions[nameIn($ref)], description: undefined }, definitions), ...rest };
    if (only !== undefined) return { ...rest, enum: [only] };
    if (anyOf && wordsIn(part).every((word) => typeof word === 'string'))
      return { ...rest, type: 'string', enum: [...new Set(wordsIn(part))] };
    return Array.isArray(items) ? { ...rest, prefixItems: items } : part;
  });
}

function addParsers(parsers, checker) {
  // For `keyof typeof TABLE` the generator would parse the table's values too, and it fails on most expressions.
  parsers.addNodeParser({
    supportsNode: (node) => ts.isTypeOperatorNode(node) && ts.isTypeQueryNode(node.type),
    createType: (node) =>
      new UnionType(
        checker
          .getTypeAtLocation(node.type)
          .getProperties()
          .map(({ name }) => new LiteralType(name)),
      ),
  });
  // It would expand `Readonly<T>` as a mapped type, which loses the names of the properties' types.
  parsers.addNodeParser({
    supportsNode: (node) => ts.isTypeReferenceNode(node) && node.typeName.escapedText === 'Readonly',
    createType: (node, context) => parsers.createType(node.typeArguments[0], context),
  });
}
