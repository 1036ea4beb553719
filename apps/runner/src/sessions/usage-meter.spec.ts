import { Redactor } from '#domain/redaction/redactor';
import { spent } from '../../../../libs/domain/test/usage.js';
import { Notes } from '#platform/notes';
import { usageMeter } from './usage-meter.js';

let meter, facts, progress;
beforeEach(() => {
  [facts, progress] = [[], 0];
  const secrets = { redactor: new Redactor(['a-secret-value']) };
  meter = usageMeter(
    { agentId: 'a', process: 1, notes: Notes.NONE, secrets, report: (fact) => facts.push(fact) },
    () => progress++,
  );
});
const reply = (id, tokens, more) => ({ id, ...spent(tokens, more) });

it('counts each reply once, as it last stood, and reports only a change', () => {
  meter.spent([reply('1', 5), reply('2', 10), reply('1', 7)]);
  meter.spent([reply('2', 10)]);
  meter.spent([reply('3', 0, { model: 'counts nothing' })]);
  expect([facts.map(({ models }) => models), progress]).toEqual([[[spent(17, { requests: 2 })]], 1]);
});

it('loses nothing in a long session', () => {
  meter.spent(Array.from({ length: 25_000 }, (_, id) => reply(String(id), 2, { costMicros: 3 })));
  expect(facts[0].models).toEqual([spent(50_000, { requests: 25_000, costMicros: 75_000 })]);
});

it('redacts and bounds the names that an agent gives', () => {
  meter.spent([reply('x', 1, { model: `a-secret-value\x1b[2J${'m'.repeat(500)}` })]);
  meter.spent(Array.from({ length: 100 }, (_, id) => reply(String(id), 1, { model: `model ${id}` })));
  const { models } = facts.at(-1);
  expect(models[0].model).toMatch(/^\[REDACTED\][^\x1b]{1,100}$/);
  expect([models.length, models.at(-1)]).toEqual([33, spent(69, { model: '(other)', requests: 69 })]);
});
