import { isDeepStrictEqual } from 'node:util';
import { sleep, type Clock } from '#domain/clock';
import type { AmountWritten, MenuPlan, ScreenMenu } from '#terminal';
import type { StepResult } from '../ports/agent-process.js';

/** All of it must end well before the supervisor gives up on the runner's reply. */
const LAST_PRESS_MS = 3500;
const GIVE_UP_MS = 4200;
const IGNORED_AFTER_MS = 400;
const POLL_MS = 10;
const KEY_DEADLINE_MS = 500;

/** The terminal of a program that shows one menu. */
export interface MenuTerminal {
  /** The menu as it stands after all output so far. Undefined once its prompt has closed. */
  read(): Promise<ScreenMenu | undefined>;
  /** Writes keys that leave the prompt open. */
  press(keys: string, deadlineMs: number): Promise<AmountWritten>;
  confirm(keys: string, deadlineMs: number): Promise<AmountWritten>;
}

/**
 * Presses one key at a time, and sees each take effect before the next. No key is then still on its way when the menu
 * is confirmed, so the program takes just what the screen shows.
 */
export async function operateMenu(
  planFor: (menu: ScreenMenu) => MenuPlan,
  terminal: MenuTerminal,
  clock: Clock,
): Promise<StepResult> {
  const startedAt = clock.now();
  /** A frame may be half drawn, so only a menu that reads the same twice counts. */
  const steadyMenu = async (isShown: (menu: ScreenMenu) => boolean, until: number) => {
    for (let before = await terminal.read(); before && clock.now() < until;) {
      await sleep(clock, POLL_MS);
      const menu = await terminal.read();
      if (menu && isDeepStrictEqual(menu, before) && isShown(menu)) return menu;
      before = menu;
    }
    return undefined;
  };

  let menu = await steadyMenu(() => true, startedAt + LAST_PRESS_MS);
  if (!menu) return 'none';
  const plan = planFor(menu);
  let hasPressed = false;
  let isUnchanged = true;
  let isAllSeen = true;
  for (let step = plan.next(); ; step = plan.next(menu)) {
    const isLate = clock.now() > startedAt + LAST_PRESS_MS;
    if (step.done ? !step.value : isLate) return isUnchanged && isAllSeen ? 'option_not_reached' : 'screen_changed';
    const written = await (step.done
      ? terminal.confirm(menu.keys.confirm, KEY_DEADLINE_MS)
      : terminal.press(step.value.keys, KEY_DEADLINE_MS));
    if (written !== 'all') return hasPressed ? 'some' : written;
    if (step.done) return 'all';
    const { isShown, leavesNoTrace = false, mayBeIgnored = false, pauseMs } = step.value;
    if (pauseMs) await sleep(clock, pauseMs);
    const shown = await steadyMenu(isShown, mayBeIgnored ? clock.now() + IGNORED_AFTER_MS : startedAt + GIVE_UP_MS);
    if (!shown && !(mayBeIgnored && (await terminal.read()))) return 'screen_changed';
    hasPressed = true;
    isUnchanged &&= leavesNoTrace;
    isAllSeen = shown !== undefined;
    menu = shown ?? menu;
  }
}
