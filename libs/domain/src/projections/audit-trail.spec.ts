import { project } from '../../test/project.js';
import { notWritten, Scenario } from '../../test/scenario.js';
import { readEntry } from './audit/entry.js';
import { EntryChecker } from './audit/entry-checker.js';
import { SettledDecisions } from './audit/settled-decisions.js';
import { AuditTrail } from './audit-trail.js';

/** The entries of a scenario's steps, as a reader of their JSON gets them. All must pass Relayer's checks. */
async function entriesOf(steps, options = {}) {
  const scenario = new Scenario(options);
  steps(scenario);
  const checker = new EntryChecker();
  const entries = (await project(scenario, new AuditTrail())).map((entry) => readEntry(JSON.stringify(entry)).entry);
  expect(entries.flatMap((entry) => checker.issuesOf(entry))).toEqual([]);
  return entries.slice(3);
}

const outline = (entries) =>
  entries.map((entry) => [entry.kind, entry.decision_by, entry.outcome, entry.reason].join(' '));

it("reports a rule's answer as detected, evaluated, decided and delivered", async () => {
  const entries = await entriesOf((run) => [run.open('safe to go on?'), run.finding()]);
  expect(outline(entries)).toEqual([
    'event_detected system detected event_detected',
    'policy_evaluated policy in_flight rule_match',
    'decision policy in_flight decision_selected',
    'delivery policy applied delivery_applied',
  ]);
  const about = { event_id: 'run00001-1', event_type: 'confirmation', agent_id: 'a', adapter: 'generic' };
  expect(entries[2]).toMatchObject({ ...about, rule: 'safe', decision: 'allow', summary: 'safe to go on?' });
  expect(entries[3]).toMatchObject({ ...about, decision: 'allow', delivery_id: entries[2].delivery_id });
});

it('names the person who answered, and keeps the subject though the prompt closed first', async () => {
  const entries = await entriesOf((run) => [
    run.open('go on?'),
    run.answer({ choice: 'deny' }),
    run.close(),
    run.finding(),
  ]);
  const answer = { decision: 'deny', decision_by: 'human', operator: 'ann', subject: 'go on?' };
  expect(entries.filter(({ kind }) => ['decision', 'delivery'].includes(kind))).toMatchObject([answer, answer]);
});

it.each([{ kind: 'credential' }, { risk: 'high' }])(
  'gives a prompt with %j no id, summary or metadata',
  async (question) => {
    const entries = await entriesOf((run) => run.open('what?', { question }));
    expect(
      entries.map(({ sensitive, summary, event_id, metadata }) => [sensitive, summary, event_id, metadata]),
    ).toEqual(Array(2).fill([true, 'sensitive_event', undefined, undefined]));
  },
);

it('calls an evaluation in a dry run just that', async () => {
  const [, evaluated, ...rest] = await entriesOf((run) => run.open('safe?'), { policies: { dry_run: true } });
  expect(evaluated).toMatchObject({ decision: 'ask', outcome: 'dry_run', metadata: { proposed_action: 'allow' } });
  expect(rest).toEqual([]);
});

it('adds what is learnt later about an uncertain delivery, without counting its decision again', async () => {
  const partial = { verdict: 'partial', reason: 'cut_short' };
  const entries = await entriesOf((run) => [run.open('safe?'), run.finding(null), run.finding(partial), run.resolve()]);
  const deliveries = entries.filter(({ kind }) => kind === 'delivery');
  expect(outline(deliveries)).toEqual([
    'delivery policy fallback_delivery_uncertain delivery_uncertain',
    'delivery system fallback_delivery_uncertain reconciled_partial',
    'delivery human applied resolved_written',
  ]);
  expect(deliveries.map(({ decision }) => decision)).toEqual(['allow', undefined, undefined]);
  expect(new Set(deliveries.map((entry) => entry.delivery_id)).size).toBe(1);
});

it('reports lines, without their text', async () => {
  const entries = await entriesOf((run) => [
    run.line('hello'),
    run.finding(),
    run.line(),
    run.finding(notWritten('fenced')),
  ]);
  expect(outline(entries)).toEqual([
    'operator_input human in_flight operator_input_started',
    'operator_input human applied operator_input_applied',
    'operator_input human in_flight operator_input_started',
    'operator_input human fallback_stale operator_input_not_written',
  ]);
  expect(JSON.stringify(entries)).not.toContain('hello');
});

it('reports who held a terminal', async () => {
  expect(outline(await entriesOf((run) => [run.type({ chat: true }), run.keysReturn(), run.wait(5_000)]))).toEqual([
    'control_requested human applied control_taken_free',
    'control_released system applied control_released_quiet',
  ]);
});

it('tells an agent that was stopped from one that failed', async () => {
  const entries = await entriesOf((run) => {
    run.ask('Stop');
    run.facts(run.fact('Exited', { exitCode: null, signal: 'SIGTERM' }));
    run.facts(run.fact('Exited', { agentId: 'b', exitCode: 3, signal: null }));
  });
  expect(entries.slice(0, 2)).toMatchObject([
    { agent_id: 'a', outcome: 'finished', reason: 'operator_stop', operator: 'ann' },
    { agent_id: 'b', outcome: 'failed', reason: 'process_exit', metadata: { exit_code: '3' } },
  ]);
});

it('gives each decision its rule and the last word on its delivery, and keeps the order', async () => {
  const entries = await entriesOf((run) => {
    run.open('careful?');
    run.answer();
    run.finding(null);
    run.finding(notWritten('fenced'));
    run.close();
    run.open('bad?');
    run.finding();
    run.open('safe?');
  });
  const settled = new SettledDecisions();
  const given = [...entries.flatMap((entry) => (settled.add(entry), settled.takeSettled())), ...settled.takeAll()];
  expect(given.map(({ sequence }) => sequence)).toEqual(entries.map(({ sequence }) => sequence));
  expect(given.filter(({ kind }) => kind === 'decision').map(({ rule, outcome }) => [rule, outcome])).toEqual([
    ['careful', 'fallback_stale'],
    ['bad', 'applied'],
    ['safe', 'in_flight'],
  ]);
});
