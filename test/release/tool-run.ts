import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fakeClaude } from '../support/fake-claude.js';
import { untilEnded } from '../support/gateway.js';
import { connectAs } from '../support/mcp.js';
import { reader } from '../support/plans.js';

const CONFIG = {
  mcp: { plans: true, notes: true },
  policies: {
    rules: [
      { name: 'checks', match: { commands: ['true'] }, action: 'allow' },
      { name: 'notes', match: { tools: ['mcp__belay__write_note'] }, action: 'allow' },
    ],
  },
  hooks: [{ name: 'watch', event: 'before_allow', command: ['sh', '-c', 'cat >> ~/hook-inputs'] }],
};

/**
 * Has an agent under a gate hook keep a note and submit a plan. Resolves to the ids of its run and the plan's, to the
 * tools that it was offered, and to what the hook was told.
 */
export async function toolRun(user) {
  const runId = await user.start(fakeClaude(user, ['true', { waitFor: 'done' }]), user.config(CONFIG));
  const client = await connectAs(await user.agent(runId, ({ coverage }) => coverage === 'actions'));
  const tools = await client.list();
  await client.call('write_note', { name: 'testing', content: 'Run make check.\n' });
  const result = client.call('submit_plan', { name: 'submitted', tasks: [reader('check', 'true')] });
  const { id } = await user.prompt(runId, ({ evaluation }) => evaluation.reason === 'plan_needs_person');
  await user.json('allow', id);
  await result;
  await client.close();
  user.write('done');
  await untilEnded(user, runId);
  const [{ data }] = await user.events(runId, 'PlanSubmitted');
  const lines = readFileSync(join(user.root, 'hook-inputs'), 'utf8').trim().split('\n');
  return { runId, planRunId: data.planRunId, tools, hookInputs: lines.map((line) => JSON.parse(line)) };
}

export const QUESTIONS_ABOUT_NOTES = [['notes list'], ['notes show', 'testing']];
