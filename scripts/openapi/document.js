import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import ts from 'typescript';
import { ROOT } from '../set-up.js';
import { constrain } from './constraints.js';
import { routesIn } from './routes.js';
import { Schemas } from './schemas.js';

const AUDIENCES = {
  anyone: 'Open to anyone.',
  viewers: 'For every token.',
  terminals: 'For operators, and for viewers under `gateway.viewers_see_terminals`.',
  operators: 'For operators.',
  owner: "For the owner's token.",
};

const built = (source) => import(pathToFileURL(join(ROOT, 'dist', relative(ROOT, source)).replace(/\.ts$/, '.js')));
const json = (schema) => ({ 'application/json': { schema } });

const { STATUS_CODES } = await built(join(ROOT, 'apps/gateway/src/http-edge.ts'));
const { PAGE_ITEMS_MAX, STATISTICS_DAYS_MAX } = await import('#contracts/messages/projector');

/** By name. Any other is described as plain text. */
const PARAMETERS = {
  run: { description: "A run's id, a unique prefix or `last`.", schema: { type: 'string' } },
  from: { description: 'The first `seq`.', schema: { type: 'integer', minimum: 1, default: 1 } },
  limit: { schema: { type: 'integer', minimum: 1, maximum: PAGE_ITEMS_MAX, default: 50 } },
  days: { schema: { type: 'integer', minimum: 1, maximum: STATISTICS_DAYS_MAX, default: 7 } },
};

/** Types and comments come from the source, and the validators' limits from the build. */
export async function describeApi() {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  const files = fileNames.filter((file) => file.startsWith(join(ROOT, 'apps/gateway/')));
  const program = ts.createProgram(files, options);
  const checker = program.getTypeChecker();
  const schemas = new Schemas(checker);
  const exported = (file, name) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(join(ROOT, file)));
    return schemas.of(checker.getDeclaredTypeOfSymbol(checker.tryGetMemberInModuleExports(name, module)));
  };

  const paths = {};
  const sources = files.map((file) => program.getSourceFile(file));
  for (const route of routesIn(sources, checker)) (paths[route.path] ??= {})[route.method] = operation(route, schemas);
  const responses = refusals(exported('libs/contracts/src/api/http.ts', 'Refused'));
  const socket = {
    path: '/api/ws',
    sends: exported('libs/contracts/src/api/socket.ts', 'ServerMessage'),
    takes: exported('libs/contracts/src/api/socket.ts', 'ClientMessage'),
  };
  for (const [name, file] of schemas.classes) constrain(schemas.components[name], (await built(file))[name]);

  const { version, description, license } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  return {
    openapi: '3.1.0',
    info: { title: 'Belay', version, description, license: { name: license, identifier: license } },
    security: [{ token: [] }],
    paths: sorted(paths),
    'x-socket': socket,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses,
      schemas: sorted(schemas.components),
    },
  };
}

function operation({ group, name, symbol, path, audience, status, query, body, reply, produces }, schemas) {
  const { description: comment } = schemas.described(symbol);
  if (!comment || !path || !AUDIENCES[audience])
    throw new Error(`${group}Controller.${name} needs a comment, a constant path and @For.`);
  const [summary, ...rest] = comment.split(/(?<=\.) /);
  const parameter = (name, where) => ({ name, ...where, ...(PARAMETERS[name] ?? { schema: { type: 'string' } }) });
  const parameters = [
    ...Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => parameter(name, { in: 'path', required: true })),
    ...query.map((name) => parameter(name, { in: 'query' })),
  ];
  const content = produces ? { [produces]: { schema: { type: 'string' } } } : json(schemas.of(reply));
  const refused = (status) => [status, { $ref: `#/components/responses/Refused${status}` }];
  return {
    // Generated clients name their functions after this, so a released handler keeps its name.
    operationId: `${group.toLowerCase()}_${name}`,
    tags: [group],
    summary,
    description: [...rest, AUDIENCES[audience]].join(' '),
    'x-audience': audience,
    ...(audience === 'anyone' && { security: [] }),
    ...(parameters.length > 0 && { parameters }),
    ...(body && { requestBody: { required: body.required, content: json(schemas.of(body.type)) } }),
    responses: {
      [status]: { description: 'Done.', content },
      ...Object.fromEntries([...STATUS_CODES.map(([status]) => status), 409].map(refused)),
    },
  };
}

function refusals(schema) {
  const listed = STATUS_CODES.map(([status, codes]) => [status, codes.map((code) => `\`${code}\``).join(', ')]);
  return Object.fromEntries(
    [...listed, [409, 'Any other code: the request conflicts with the state of the run']].map(([status, codes]) => [
      `Refused${status}`,
      { description: `${codes}.`, content: json(schema) },
    ]),
  );
}

function sorted(object) {
  return Object.fromEntries(Object.entries(object).sort(([one], [other]) => (one < other ? -1 : 1)));
}
