import { project } from '../../test/project.js';
import { Scenario } from '../../test/scenario.js';
import { Actions } from './actions.js';
import { timeline } from './timeline.js';

const end = (run, actionId) => run.facts(run.fact('CallEnded', { actionId, outcome: 'succeeded', exitCode: 0 }));
const lines = async (run) => (await project(run, timeline)).map(({ text }) => text.replace(/ after.*? m?s/, ''));

it('hands over old actions as a long run goes on, but none that is still open', async () => {
  const run = new Scenario();
  run.call('careful');
  for (let count = 0; count < 2500; count++) {
    run.call('other');
    end(run, run.promptId);
  }
  const actions = new Actions();
  const old = await project(run, { handle: (...given) => (actions.handle(...given), actions.takeOld()) });
  expect(actions.all.length).toBeLessThan(2048);
  expect([actions.all[0].verdict, old.flat().length + actions.all.length]).toEqual(['waiting', 2501]);
});

it('tells a follower of a dialog that went away, and does not list it', async () => {
  const run = new Scenario();
  run.open('other');
  run.close();
  const actions = new Actions();
  expect([(await project(run, actions)).flat().at(-1).verdict, actions.all]).toEqual(['withdrawn', []]);
});

describe('the timeline', () => {
  it("leaves out the agent's own question about a call that a person has allowed", async () => {
    const run = new Scenario();
    run.call('careful');
    const id = run.promptId;
    run.answer();
    run.finding();
    run.open('careful', { action: { id, isWhole: true } });
    run.finding();
    end(run, id);
    expect((await lines(run)).map((line) => line.split(' ')[0]).slice(-5)).toEqual([
      'Started',
      'Calls',
      'Waits',
      'Allowed',
      'Exit',
    ]);
  });

  it('says which of several calls was answered', async () => {
    const run = new Scenario();
    run.call('careful 1');
    run.call('careful 2');
    run.answer();
    expect((await lines(run)).at(-1)).toMatch(/^Allowed by ann \(.*careful 2\)$/);
  });
});
