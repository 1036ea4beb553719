import { resolved, schemaBreaks } from './schemas.js';

/** How today's OpenAPI document breaks a client of the released one. Descriptions and spelling do not count. */
export function apiBreaks(released, today) {
  const compared = new Set();
  /** Schemas that several routes share are compared, and reported, at the first. */
  function compare(direction, was, now, where) {
    if (!now) return [`${where} is gone`];
    const pair = JSON.stringify([direction, was, now]);
    if (compared.has(pair)) return [];
    compared.add(pair);
    return schemaBreaks(direction, { schema: was, document: released }, { schema: now, document: today }, where);
  }
  const contentBreaks = (direction, was, now, where) =>
    Object.entries(was.content ?? {}).flatMap(([type, { schema }]) =>
      compare(direction, schema, now.content?.[type]?.schema, `${where} ${type}`),
    );

  function* operationBreaks(was, now, route) {
    for (const key of ['operationId', 'x-audience', 'tags'])
      if (String(was[key]) !== String(now[key])) yield `${route} no longer has the ${key} ${was[key]}`;
    if (needsToken(now, today) && !needsToken(was, released)) yield `${route} newly needs a token`;

    const [before, after] = [parametersOf(was, released), parametersOf(now, today)];
    for (const [name, { schema }] of before)
      yield* compare('input', schema, after.get(name)?.schema, `${route} ${name}`);
    for (const [name, { required }] of after)
      if (required && !before.get(name)?.required) yield `${route} ${name} is newly required`;

    const [wasBody = {}, body = {}] = [resolved(was.requestBody, released), resolved(now.requestBody, today)];
    if (body.required && !wasBody.required) yield `${route} newly needs a body`;
    yield* contentBreaks('input', wasBody, body, `${route} body`);

    for (const [status, response] of Object.entries(was.responses)) {
      const [wasReply, reply] = [resolved(response, released), resolved(now.responses[status], today)];
      if (reply) yield* contentBreaks('output', wasReply, reply, `${route} ${status}`);
      else yield `${route} ${status} is gone`;
    }
  }

  const [wasSocket, socket = {}] = [released['x-socket'], today['x-socket']];
  return [
    ...Object.entries(released.paths).flatMap(([path, operations]) =>
      Object.entries(operations).flatMap(([method, was]) => {
        const [route, now] = [`${method.toUpperCase()} ${path}`, today.paths[path]?.[method]];
        return now ? [...operationBreaks(was, now, route)] : [`${route} is gone`];
      }),
    ),
    ...(wasSocket.path === socket.path ? [] : [`socket ${wasSocket.path} is gone`]),
    ...compare('input', wasSocket.takes, socket.takes, 'socket takes'),
    ...compare('output', wasSocket.sends, socket.sends, 'socket sends'),
    // Generated clients name their types after these.
    ...Object.keys(released.components.schemas)
      .filter((name) => !today.components.schemas[name])
      .map((name) => `schema ${name} is gone`),
  ];
}

function needsToken(operation, document) {
  const ways = operation.security ?? document.security ?? [];
  return ways.length > 0 && ways.every((way) => Object.keys(way).length > 0);
}

function parametersOf({ parameters = [] }, document) {
  return new Map(parameters.map((one) => resolved(one, document)).map((one) => [`${one.in} ${one.name}`, one]));
}
