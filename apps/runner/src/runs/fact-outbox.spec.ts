import { Refusal } from '#domain/refusals';
import { Life, Time } from '../../../../test/simulation/time.js';
import { FactOutbox } from './fact-outbox.js';

const fact = (type, more) => ({ type, agentId: 'a', process: 1, ...more });

/** What a supervisor has taken after a minute, by number, and what was logged aloud. */
async function deliver(facts, refusalOf) {
  const time = new Time();
  const [taken, warnings, start] = [[], [], time.now];
  const supervisor = {
    async facts({ first, facts: batch }) {
      const code = batch.map((each) => refusalOf(each, time.now - start)).find(Boolean);
      if (code) throw new Refusal(code);
      taken.push(
        ...batch.map((each, index) => [first + index, each.factType ? `${each.factType} ${each.code}` : each.type]),
      );
      return {};
    },
  };
  const log = { debug() {}, info() {}, warn: (message) => warnings.push(message) };
  const outbox = new FactOutbox({ id: 'run' }, { clock: new Life(time), log, supervisor }, () => undefined);
  outbox.open();
  for (const each of facts) outbox.report(each);
  await new Promise(setImmediate);
  while (await time.step(start + 60_000));
  return { taken, warnings };
}

it.each(['request_invalid', 'internal_error'])('reports a fact that earns %s as lost, and goes on', async (code) => {
  const { taken, warnings } = await deliver(
    ['Started', 'Odd', 'Exited'].map((type) => fact(type)),
    ({ type }) => type === 'Odd' && code,
  );
  expect(taken).toEqual([
    [1, 'Started'],
    [2, `Odd ${code}`],
    [3, 'Exited'],
  ]);
  expect(warnings).toEqual([expect.stringContaining('refuses a fact for good')]);
});

it('reports a fact that is too large for a message', async () => {
  const facts = [fact('Large', { message: 'x'.repeat(2 ** 20) }), fact('Exited')];
  const { taken } = await deliver(facts, ({ message }) => message && 'supervisor_unavailable');
  expect(taken).toEqual([
    [1, 'Large request_too_large'],
    [2, 'Exited'],
  ]);
});

it('goes on past a supervisor that knows neither the fact nor the report of its loss', async () => {
  const { taken } = await deliver([fact('Odd'), fact('Exited')], ({ type }) => type !== 'Exited' && 'request_invalid');
  expect(taken).toEqual([[2, 'Exited']]);
});

it.each(['supervisor_unavailable', 'audit_unavailable', 'journal_damaged', 'run_stale'])(
  'keeps every fact through %s, and says once that they wait',
  async (code) => {
    expect(await deliver([fact('Exited')], (_, atMs) => atMs < 30_000 && code)).toEqual({
      taken: [[1, 'Exited']],
      warnings: [expect.stringContaining('keeps failing')],
    });
  },
);
