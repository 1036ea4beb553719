import { sleep, type Clock } from '#domain/clock';
import type { AmountWritten, FollowUp, View } from '#terminal';
import type { StepResult } from '../ports/agent-process.js';

const WAIT_MS = 2000;
const POLL_MS = 20;

interface Terminal {
  readonly clock: Clock;
  /** Undefined once the program has ended. */
  view(): View | undefined;
  write(keys: string, deadlineMs: number): Promise<AmountWritten>;
}

/** Call after the key that may lead to it. If the screen stays as it was, that key was simply not taken yet. */
export async function confirmFollowUp({ keys, isShown, isPast }: FollowUp, terminal: Terminal): Promise<StepResult> {
  const { clock } = terminal;
  const sees = async (holds: (view: View) => boolean) => {
    for (const endsAt = clock.now() + WAIT_MS; clock.now() < endsAt;) {
      const view = terminal.view();
      if (!view || holds(view)) return true;
      await sleep(clock, POLL_MS);
    }
    return false;
  };
  await sees((view) => isShown(view) || isPast(view));
  const view = terminal.view();
  if (!view || !isShown(view)) return 'all';
  if ((await terminal.write(keys, POLL_MS)) !== 'all') return 'some';
  return (await sees((now) => !isShown(now))) ? 'all' : 'screen_changed';
}
