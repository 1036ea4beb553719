import { VirtualClock } from '#terminal/recording/virtual-clock';
import { AttemptMonitor } from './attempt-monitor.js';

function watching(reportsTurns = true) {
  const clock = new VirtualClock();
  const ends = [];
  const watched = {
    agentId: 'work',
    process: 1,
    reportsTurns: () => reportsTurns,
    hasOpenPrompt: () => false,
    screenText: () => 'the screen',
    report: ({ seenBy }) => ends.push(seenBy),
  };
  const watch = new AttemptMonitor({ prompt: 'Do it.', model: null, grants: [], stallMs: 180_000 }, watched, clock);
  const later = () => {
    clock.advanceTo(clock.now() + 10_000);
    return ends;
  };
  return { watch, later };
}

describe("the end of an agent's turn", () => {
  it('waits until the agent rests, and takes its latest word', () => {
    const { watch, later } = watching();
    watch.activity('working');
    watch.turnEnded('first');
    expect(later()).toEqual([]);
    watch.turnEnded('second');
    watch.activity('idle');
    expect([later(), watch.text()]).toEqual([['hook'], 'second']);
  });

  it.each(['turnUnfinished', 'prompted'])('is not vouched for by a word from before %s', (sign) => {
    const { watch, later } = watching();
    watch.turnEnded('first');
    watch[sign]();
    watch.activity('idle');
    expect(later()).toEqual(['silent_hook']);
  });

  it('is not seen in the idleness before the turn, but in that after one too quick for the screen', () => {
    const { watch, later } = watching();
    watch.activity('idle');
    expect(later()).toEqual([]);
    watch.turnUnfinished();
    expect(later()).toEqual(['silent_hook']);
  });

  it.each([
    [false, 'screen'],
    [true, 'silent_hook'],
  ])('is read from the screen where there is no hook (interrupted: %s)', (isInterrupted, seenBy) => {
    const { watch, later } = watching(false);
    watch.activity('working');
    if (isInterrupted) watch.turnUnfinished();
    watch.activity('idle');
    expect([later(), watch.text()]).toEqual([[seenBy], 'the screen']);
  });
});
