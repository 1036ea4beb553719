import { BELAY } from '../support/belay.js';
import { missingFrom } from './observations.js';
import { apiBreaks } from './openapi.js';
import { releases } from './releases.js';
import { schemaBreaks } from './schemas.js';
import { declaredBy } from './surface.js';
import { tour } from './tour.js';

const permissionsIn = (users) =>
  Object.fromEntries(
    Object.entries(users).flatMap(([name, permissions]) =>
      Object.entries(permissions).map(([verb, subjects]) => [`${name} may ${verb}`, subjects]),
    ),
  );

let declared;
beforeAll(async () => {
  declared = await declaredBy(BELAY);
}, 300_000);

describe.each(releases())('a program written against $version', ({ read }) => {
  let toured;
  beforeAll(async () => {
    // An upgrade leaves the deployed users file in place, so the services must work with each release's.
    toured = await tour(BELAY, read('nats-users.json'));
  }, 300_000);

  it('finds its commands, arguments, flags, choices, defaults and variables', () => {
    expect(missingFrom({ help: declared['commands.json'] }, { help: read('commands.json') })).toEqual([]);
  });

  it('finds its exit codes and metrics, and the fields of --json, the socket, NATS messages and webhooks', () => {
    expect(missingFrom(toured.seen, read('observed.json'))).toEqual([]);
  });

  it('finds its routes, socket messages, events and refusal codes in the OpenAPI document', () => {
    expect(apiBreaks(read('openapi.json'), toured.openapi)).toEqual([]);
  });

  it('finds the subjects of each NATS user', () => {
    expect(missingFrom(permissionsIn(declared['nats-users.json']), permissionsIn(read('nats-users.json')))).toEqual([]);
  });

  it.each(['config', 'plan'])('may still write each key and value of a %s', (kind) => {
    const [released, today] = [read(`${kind}.schema.json`), declared[`${kind}.schema.json`]].map((schema) => ({
      schema,
      document: schema,
    }));
    expect(schemaBreaks('input', released, today, kind)).toEqual([]);
  });
});
