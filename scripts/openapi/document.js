import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ModulesContainer, NestFactory } from '@nestjs/core';
import { ApiOperation, ApiProperty, DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { ADAPTER_NAMES } from '#agents/registry';
import * as bodies from '#contracts/api/http';
import * as parameters from '#contracts/api/parameters';
import * as messages from '#contracts/api/socket';
import { SizeDto } from '#contracts/messages/common';
import { AllowedFor } from '../../dist/apps/gateway/src/auth/auth.decorator.js';
import { GatewayModule } from '../../dist/apps/gateway/src/gateway.module.js';
import { STATUS_CODES } from '../../dist/apps/gateway/src/http/status-codes.js';
import { OPERATION } from '../../dist/apps/gateway/src/shared/operation.decorator.js';
import { ROOT } from '../set-up.js';
import { constrain } from './constraints.js';
import { refTo, schemasOf } from './schemas.js';

const AUDIENCES = {
  anyone: 'Open to anyone.',
  viewers: 'For every token.',
  terminals: 'For operators, and for viewers under `gateway.viewers_see_terminals`.',
  operators: 'For operators.',
  ownerOrBrowser: "For the owner's token, and a browser's session that was made from it.",
  owner: "For the owner's token.",
};

const REFUSALS = [
  ...STATUS_CODES.map(([status, codes]) => [status, `${codes.map((code) => `\`${code}\``).join(', ')}.`]),
  [409, 'Any other code: the request conflicts with the state of the run.'],
];

/** Swagger reads the routes from the built controllers. Their schemas come from the `Routes` table and the validators. */
export async function describeApi() {
  const classes = { ...bodies, ...parameters, ...messages, SizeDto };
  const roots = ['Routes', 'Refused', 'ServerMessage', 'ClientMessage', ...Object.keys(classes)];
  const { Routes: table, ...schemas } = schemasOf(roots);
  for (const [name, shape] of Object.entries(classes)) constrain(schemas[name], shape);
  for (const shape of Object.values(parameters)) describeParameters(shape, schemas[shape.name]);
  // The domain's types hold an adapter's name as plain text, since only the registry knows the names.
  for (const { properties } of Object.values(schemas))
    if (properties?.adapter) properties.adapter.enum = ADAPTER_NAMES.toSorted();

  // A preview builds no provider, so it needs no options and connects to nothing.
  const app = await NestFactory.create(GatewayModule.forRoot({}), { preview: true, logger: ['error'] });
  for (const { controllers } of app.get(ModulesContainer).values())
    for (const { metatype } of controllers.values()) describeHandlers(metatype.prototype);
  const { version, description, license } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const { openapi, security, paths, components } = SwaggerModule.createDocument(
    app,
    new DocumentBuilder()
      .setOpenAPIVersion('3.1.0')
      .addSecurity('token', { type: 'http', scheme: 'bearer' })
      .addSecurityRequirements('token')
      .build(),
    { autoTagControllers: false },
  );
  applyTable(paths, table.properties, schemas);

  const content = { 'application/json': { schema: refTo('Refused') } };
  return {
    openapi,
    info: { title: 'Belay', version, description, license: { name: license, identifier: license } },
    security,
    paths: sorted(Object.entries(paths)),
    'x-socket': { path: '/api/ws', sends: refTo('ServerMessage'), takes: refTo('ClientMessage') },
    components: {
      securitySchemes: components.securitySchemes,
      responses: sorted(REFUSALS.map(([status, description]) => [`Refused${status}`, { description, content }])),
      schemas: sorted(Object.entries(schemas).filter(([name]) => !(name in parameters))),
    },
  };
}

function describeParameters(shape, { properties, required = [] }) {
  const defaults = new shape();
  for (const [name, schema] of Object.entries(properties))
    ApiProperty({
      ...schema,
      default: defaults[name],
      required: required.includes(name) && defaults[name] === undefined,
    })(shape.prototype, name);
}

/** Applies Swagger's decorators here, and not in the controllers, so that no server has to load Swagger. */
function describeHandlers(prototype) {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    const operation = Reflect.getMetadata(OPERATION, descriptor.value);
    const audience = Reflect.getMetadata(AllowedFor.KEY, descriptor.value);
    if (!operation || !audience) continue;
    const [summary, ...rest] = operation.summary.split(/(?<=\.) /);
    ApiOperation({
      operationId: operation.id,
      tags: [operation.id[0].toUpperCase() + operation.id.split('_')[0].slice(1)],
      summary,
      description: [...rest, AUDIENCES[audience]].join(' '),
      'x-audience': audience,
      ...(audience === 'anyone' && { security: [] }),
      produces: operation.produces,
    })(prototype, name, descriptor);
  }
}

/** Completes each operation from its row in the table, and fails where the controllers and the table disagree. */
function applyTable(paths, rows, schemas) {
  const refusals = REFUSALS.map(([status]) => [status, { $ref: `#/components/responses/Refused${status}` }]);
  const served = [];
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { produces, ...operation }] of Object.entries(operations)) {
      const route = `${method.toUpperCase()} ${path}`;
      const { id, query, body, reply } = rows[route]?.properties ?? {};
      const names = (where) => operation.parameters.filter((each) => each.in === where).map(({ name }) => name);
      assert.deepEqual(
        {
          id: operation.operationId,
          path: names('path'),
          query: names('query'),
          body: operation.requestBody?.content['application/json'].schema,
        },
        {
          id: id?.enum[0],
          path: path.match(/(?<=\{)\w+/g) ?? [],
          query: Object.keys(schemas[query?.$ref.split('/').at(-1)]?.properties ?? {}),
          body,
        },
        `The handler of ${route} lacks @Operation or @AllowedFor, or disagrees with libs/contracts/src/api/routes.ts.`,
      );
      if (body) operation.requestBody.required = rows[route].required.includes('body');
      if (operation.parameters.length === 0) delete operation.parameters;
      const [status] = Object.keys(operation.responses);
      const success = [status, { description: 'Done.', content: { [produces]: { schema: reply } } }];
      operations[method] = { ...operation, responses: Object.fromEntries([success, ...refusals]) };
      served.push(route);
    }
  }
  const unserved = Object.keys(rows).filter((route) => !served.includes(route));
  if (unserved.length > 0) throw new Error(`No controller serves ${unserved.join(', ')}.`);
}

function sorted(entries) {
  return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)));
}
