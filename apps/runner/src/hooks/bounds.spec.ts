import { setImmediate as settle } from 'node:timers/promises';
import { Redactor } from '#domain/redaction/redactor';
import { VETO_CHARS } from '#domain/run/model/hook';
import { ADVISORY_AT_ONCE, ADVISORY_WAITING_MAX, AdvisoryHooks } from './advisory-hooks.js';
import { GateHooks, GATES_AT_ONCE } from './gate-hooks.js';

const SPECS = ['before_allow', 'after_task'].map((event) => ({ name: event, event, argv: ['hook'], timeoutMs: 1 }));
const PASSED = { outcome: 'succeeded', exitCode: 0, output: '' };

let started, warnings;
const ports = {
  runIsolatedHook: ({ payload }) => new Promise((end) => started.push({ payload, end })),
  log: { warn: (message) => warnings.push(message) },
};
beforeEach(() => ([started, warnings] = [[], []]));

async function gateWith(count) {
  const facts = [];
  const held = new Map(Array.from({ length: count }, (_, at) => [`p${at}`, { question: {} }]));
  const running = { number: 1, calls: { heldPrompt: (id) => held.get(id) }, prompts: {} };
  const session = { running, secrets: { redactor: new Redactor(['a-configured-secret']) } };
  const hooks = new GateHooks(SPECS, { workspaces: [], report: (fact) => facts.push(fact) }, ports);
  for (const id of [...held.keys(), ...held.keys()])
    void hooks.check(session, { process: 1, request: { id, hooks: ['before_allow'] } });
  await settle();
  return { held, facts };
}

it('runs a few gate hooks at once, each once, and none for a prompt that closed while it waited', async () => {
  const { held, facts } = await gateWith(GATES_AT_ONCE + 2);
  expect(started).toHaveLength(GATES_AT_ONCE);
  held.delete(`p${GATES_AT_ONCE}`);
  for (const { end } of started) end(PASSED);
  await settle();
  expect(started.slice(GATES_AT_ONCE).map(({ payload }) => payload.promptId)).toEqual([`p${GATES_AT_ONCE + 1}`]);
  expect(facts).toHaveLength(GATES_AT_ONCE);
});

it("keeps the end of a veto's words, redacted and on one line that cannot move the cursor", async () => {
  const { facts } = await gateWith(1);
  const output = `${'noise\n'.repeat(5000)}\x1b[2Ja-configured-secret in mysql --password hunter2abc\nis refused.\n`;
  started[0].end({ outcome: 'failed', exitCode: 1, output });
  await settle();
  const said = facts[0].hooks.veto.output;
  expect(said).toMatch(/^….*\[REDACTED\] is refused\.$/);
  expect(said).not.toMatch(/configured|hunter2|\x1b/);
  expect(said.length).toBeLessThanOrEqual(VETO_CHARS);
});

it('runs a few advisory hooks at once, each once, and skips those for which there is no room', async () => {
  const hooks = new AdvisoryHooks(SPECS, { workspaces: [] }, ports);
  const call = { name: 'after_task', event: 'after_task', details: {} };
  for (let id = 0; id <= ADVISORY_AT_ONCE + ADVISORY_WAITING_MAX; id++) {
    for (const order of Array(2).fill({ id: `${id}`, call })) void hooks.start(order);
    await settle();
  }
  expect([started.length, warnings]).toEqual([ADVISORY_AT_ONCE, [expect.stringContaining('was skipped')]]);
});
