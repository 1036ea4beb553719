import { fakeClaude, RULES } from '../support/fake-claude.js';
import { addToken, ask, untilEnded } from '../support/gateway.js';

const RELEASE = { name: 'release', match: { commands: ['mkdir *'] }, action: 'ask', approvals: 2 };
const STEPS = [
  { model: 'claude-sonnet-4-5', usage: { input_tokens: 1000, output_tokens: 100, cache_read_input_tokens: 9000 } },
  'true',
  'rm -f kept',
  'echo changed > notes.txt',
  'touch refused',
  'mkdir released',
];

/**
 * In the user's repository, has an agent spend tokens and make calls that are allowed, denied, remembered for the
 * project and approved by two people. `belay` runs a command and resolves to its JSON Lines. Resolves to the run's id.
 */
export async function gatedRun(user, belay) {
  const config = user.config({ policies: { unasked: 'ask', rules: [...RULES, RELEASE] } });
  const [{ runId }] = await belay('run', '--detach', ...config, '--', ...fakeClaude(user, STEPS));
  const asks = async (word) => (await user.prompt(runId, ({ subject }) => subject.startsWith(word))).id;
  await belay('allow', await asks('echo'), '--remember', 'project');
  await belay('deny', await asks('touch'), '--reason', 'Not tonight');
  const release = await asks('mkdir');
  const second = await addToken(user, 'second', 'operator');
  await ask(user.server, second, 'POST', `/api/prompts/${release}/answer`, { body: { decision: 'allow' } });
  await belay('allow', release);
  await untilEnded(user, runId);
  return runId;
}

/** The commands that answer an auditor's questions about that run. */
export const questionsAbout = (runId) => [
  ['actions', runId],
  ['actions', '--match', 'notes.txt'],
  ['usage', runId],
  ['diff', runId, '--stat'],
  ['policy remembered'],
];
