import { VirtualClock } from '#terminal/recording/virtual-clock';
import { AttemptMonitor } from './attempt-monitor.js';

function monitoring(reportsTurns = true) {
  const clock = new VirtualClock();
  const ends = [];
  const attempt = {
    agentId: 'work',
    process: 1,
    reportsTurns: () => reportsTurns,
    hasOpenPrompt: () => false,
    hasHooks: () => reportsTurns,
    isRunningCommand: () => false,
    screenText: () => 'the screen',
    report: ({ seenBy }) => ends.push(seenBy),
  };
  const monitor = new AttemptMonitor({ prompt: 'Do it.', model: null, grants: [], stallMs: 180_000 }, attempt, clock);
  const later = () => {
    clock.advanceTo(clock.now() + 10_000);
    return ends;
  };
  return { monitor, later };
}

describe("the end of an agent's turn", () => {
  it('waits until the agent is idle, and takes its latest message', () => {
    const { monitor, later } = monitoring();
    monitor.activity('working');
    monitor.turnEnded('first');
    expect(later()).toEqual([]);
    monitor.turnEnded('second');
    monitor.activity('idle');
    expect([later(), monitor.text()]).toEqual([['hook'], 'second']);
  });

  it.each(['turnUnfinished', 'prompted'])('is not proved by a callback from before %s', (sign) => {
    const { monitor, later } = monitoring();
    monitor.turnEnded('first');
    monitor[sign]();
    monitor.activity('idle');
    expect(later()).toEqual(['silent_hook']);
  });

  it('is not seen in the idleness before the turn, but in that after one too quick for the screen', () => {
    const { monitor, later } = monitoring();
    monitor.activity('idle');
    expect(later()).toEqual([]);
    monitor.turnUnfinished();
    expect(later()).toEqual(['silent_hook']);
  });

  it.each([
    [false, 'screen'],
    [true, 'silent_hook'],
  ])('is read from the screen where there is no callback (interrupted: %s)', (isInterrupted, seenBy) => {
    const { monitor, later } = monitoring(false);
    monitor.activity('working');
    if (isInterrupted) monitor.turnUnfinished();
    monitor.activity('idle');
    expect([later(), monitor.text()]).toEqual([[seenBy], 'the screen']);
  });
});
