import { project } from '../../test/project.js';
import { Scenario } from '../../test/scenario.js';
import { RunSpans } from './run-spans.js';

async function spansOf(run) {
  const spans = (await project(run, new RunSpans())).flat();
  const parentOf = ({ parentKey }) => spans.find(({ key }) => key === parentKey)?.name;
  expect(new Set(spans.map(({ key }) => key)).size).toBe(spans.length);
  return spans.map((span) => ({ ...span.attributes, path: `${parentOf(span)} > ${span.name}`, isError: span.isError }));
}

it('ends a held call once, under its process, with a wait for each question about it', async () => {
  const run = new Scenario({ agents: ['a'] });
  run.call('careful');
  const id = run.promptId;
  run.answer();
  run.finding();
  run.open('careful', { action: { id, isWhole: true } });
  run.finding();
  run.facts(run.fact('CallEnded', { actionId: id, outcome: 'failed', exitCode: 3 }));
  run.facts(run.fact('CallEnded', { actionId: id, outcome: 'succeeded', exitCode: 0 }));
  run.exit();
  expect(await spansOf(run)).toMatchObject([
    { path: 'action confirm > wait confirm', 'belay.by': 'ann', 'belay.decision': 'allow' },
    { path: 'action confirm > wait confirm', 'belay.by': 'policy' },
    { path: 'agent a > action confirm', 'belay.by': 'ann', 'process.exit.code': 3, isError: true },
    { path: 'run > agent a' },
    { path: 'undefined > run' },
  ]);
});

it('gives a dialog that went away a wait and no action, and ends what is open with its process', async () => {
  const run = new Scenario({ agents: ['a'] });
  run.open('other');
  run.close();
  run.call('other');
  run.exit();
  expect((await spansOf(run)).slice(0, 2)).toMatchObject([
    { path: 'agent a > wait confirm', 'belay.withdrawn': 'agent_withdrew' },
    { path: 'agent a > action confirm', 'belay.verdict': 'unasked', 'belay.outcome': 'unknown' },
  ]);
});
