import { missingFrom, Observations } from './observations.js';
import { apiBreaks } from './openapi.js';
import { releases } from './releases.js';
import { schemaBreaks } from './schemas.js';

const { read } = releases()[0];
const RELEASED = read('openapi.json');

function breaksAfter(change) {
  const document = read('openapi.json');
  change(document.components.schemas, document.paths);
  return apiBreaks(RELEASED, document);
}

const eventOf = (schemas, type) => schemas.Envelope.anyOf.find(({ properties }) => properties.type.enum[0] === type);

it.each([
  ['GET /api/runs is gone', (_, paths) => delete paths['/api/runs'].get],
  ['no longer has the operationId runs_list', (_, paths) => (paths['/api/runs'].get.operationId = 'list')],
  ['GET /api/runs 200 is gone', (_, paths) => delete paths['/api/runs'].get.responses[200]],
  ['query limit has a tighter maximum', (_, paths) => (paths['/api/runs'].get.parameters[0].schema.maximum = 10)],
  ['query limit is newly required', (_, paths) => (paths['/api/runs'].get.parameters[0].required = true)],
  ['GET /api/health newly needs a token', (_, paths) => delete paths['/api/health'].get.security],
  ['[].runId is gone', ({ RunView }) => delete RunView.properties.runId],
  ['[].runId may newly be null', ({ RunView }) => (RunView.properties.runId.nullable = true)],
  ['[].runId may newly be missing', ({ RunView }) => (RunView.required = [])],
  ['.text is newly required', ({ AnswerBody }) => (AnswerBody.required = ['text'])],
  ['.decision no longer takes "deny"', ({ AnswerBody }) => AnswerBody.properties.decision.enum.pop()],
  ['.text no longer takes every string', ({ AnswerBody }) => (AnswerBody.properties.text.enum = ['yes'])],
  ['.code no longer has "agent_ambiguous"', ({ Refused }) => Refused.properties.error.properties.code.enum.shift()],
  ['(RunStarted) is gone', ({ Envelope }) => Envelope.anyOf.shift()],
  ['(RunEnded).data.reason is gone', (all) => delete eventOf(all, 'RunEnded').properties.data.properties.reason],
  ['socket takes(attach).hold is gone', ({ AttachMessage }) => delete AttachMessage.properties.hold],
  ['socket sends(exit).status is gone', ({ ExitMessage }) => delete ExitMessage.properties.status],
])('reports: %s', (expected, change) => {
  expect(breaksAfter(change)).toContainEqual(expect.stringContaining(expected));
});

it('reports a schema that was renamed, and nothing else of it', () => {
  const renamed = JSON.parse(JSON.stringify(RELEASED).replaceAll('RunView"', 'RunDto"'));
  expect(apiBreaks(RELEASED, renamed)).toEqual(['schema RunView is gone']);
});

it('lets routes, optional inputs, outputs and values be added', () => {
  const add = ({ AnswerBody, RunView, Refused }, paths) => {
    paths['/api/new'] = paths['/api/runs'];
    AnswerBody.properties.note = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
    RunView.properties.cost = { type: 'number' };
    RunView.required.push('cost');
    Refused.properties.error.properties.code.enum.push('new_code');
  };
  expect(breaksAfter(add)).toEqual([]);
});

it.each([
  ['oneOf', ({ anyOf, ...rest }) => anyOf && { ...rest, oneOf: anyOf.toReversed() }],
  ['nullable', ({ anyOf }) => anyOf?.length === 2 && anyOf[1].type === 'null' && { ...anyOf[0], nullable: true }],
  [
    'a list of types',
    ({ anyOf }) => anyOf?.every((one) => Object.keys(one).join() === 'type') && { type: anyOf.map(({ type }) => type) },
  ],
  ['allOf', ({ $ref }) => $ref?.includes('/schemas/') && { allOf: [{ $ref }] }],
  ['const', ({ enum: values, type }) => values?.length === 1 && { type, const: values[0] }],
])('sees no difference in a document that is spelt with %s', (_, respell) => {
  const respelt = JSON.parse(JSON.stringify(RELEASED), (_key, value) => (value && respell(value)) || value);
  expect(respelt).not.toEqual(RELEASED);
  expect([...apiBreaks(RELEASED, respelt), ...apiBreaks(respelt, RELEASED)]).toEqual([]);
});

it('reports a key and a value that a config may no longer have', () => {
  const [released, today] = [read('config.schema.json'), read('config.schema.json')];
  delete today.properties.policies.properties.dry_run;
  today.properties.policies.properties.profile.enum.pop();
  expect(schemaBreaks('input', { schema: released }, { schema: today }, 'config')).toEqual([
    'config.policies.profile no longer takes "permissive"',
    'config.policies.dry_run is gone',
  ]);
});

it('reports an observed field that is gone or has another type, and none that is new', () => {
  const [released, today] = [new Observations(), new Observations()];
  released.fields('belay runs', { seq: 1, agents: [{ name: 'a' }] });
  released.fields('belay web', { url: '' });
  today.fields('belay runs', { seq: '1', agents: [{ id: 'a' }], more: true });
  expect(missingFrom(today.toJSON(), released.toJSON())).toEqual([
    'belay runs: .agents[].name: string',
    'belay runs: .seq: number',
    'belay web is gone',
  ]);
});
