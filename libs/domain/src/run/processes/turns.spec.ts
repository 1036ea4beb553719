import { Scenario, WRITTEN } from '../../../test/scenario.js';

const once = () => new Scenario({ agents: ['a'] });
const endTurn = (run, seenBy = 'hook') => run.facts(run.fact('TurnEnded', { seenBy }));
const turnOf = (run) => run.snapshot.agents[0].turn;

describe('a run that ends with its first turn', () => {
  it('stops its agent, and ends once that is gone', () => {
    const run = once();
    expect(endTurn(run)).toEqual(['TurnEnded', 'RunEndRequested', 'StopRequested']);
    expect(endTurn(run, 'silent_hook')).toEqual([]);
    expect(run.exit()).toEqual(['ProcessExited', 'RunEnded']);
    expect(run.snapshot).toMatchObject({ endReason: 'completed', agents: [{ turn: 'finished' }] });
  });

  it('was interrupted if the agent went idle without saying that it had finished', () => {
    const run = once();
    endTurn(run, 'silent_hook');
    expect(turnOf(run)).toBe('interrupted');
  });

  it.each([
    [[], 'denied'],
    [['safe instead'], 'finished'],
    [['uncovered'], 'finished'],
  ])('after a denial and the calls %j, is %s', (later, how) => {
    const run = once();
    run.call('bad');
    run.finding(WRITTEN);
    for (const subject of later) run.call(subject);
    endTurn(run);
    expect(turnOf(run)).toBe(how);
  });

  it('is not ended by the turn of a process that is being restarted, nor held to its denial', () => {
    const run = once();
    run.call('bad');
    run.finding(WRITTEN);
    run.ask('Restart');
    expect(endTurn(run)).toEqual([]);
    run.exit();
    run.facts(run.started());
    endTurn(run);
    expect(turnOf(run)).toBe('finished');
  });
});
