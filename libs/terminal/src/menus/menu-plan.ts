import type { ChosenOption, Menu } from '#domain/menu';
import type { Answer } from '#domain/question';
import { ENTER_AFTER_MS } from '../reading/keys.js';
import { isChoosable, type ScreenMenu, type ScreenOption } from '../reading/menu-shape.js';

const CLEAR_LINE = '\x15';
const MASK = /^[*•●▪]+$/;

/** One key, and how the menu shows that it was taken. The next key is not pressed before. */
export interface Press {
  readonly keys: string;
  readonly isShown: (menu: ScreenMenu) => boolean;
  /** What it does cannot end up in a later answer: it moves the selection, or sets a box that every answer sets. */
  readonly leavesNoTrace?: boolean;
  /** At the end of a list that does not go round, it has no effect. The plan then gets the menu as it was. */
  readonly mayBeIgnored?: boolean;
  /** The pause between it and a look at the menu. */
  readonly pauseMs?: number;
}

/** Yields each key, and is given the menu that shows it. Returns the menu as it is to be confirmed, if it got that far. */
export type MenuPlan = Generator<Press, ScreenMenu | undefined, ScreenMenu>;

/** The index of an option among those on the screen, or -1. */
type Finder = (menu: ScreenMenu) => number;

/** How to bring a menu to show this answer. `listed` is what the person or the policy chose from. */
export function menuPlan(answer: Answer, listed: Menu | undefined): ((menu: ScreenMenu) => MenuPlan) | undefined {
  if ('text' in answer) return (menu) => fillIn(menu, answer.text);
  if (!listed) return undefined;
  const chosen =
    'options' in answer
      ? answer.options
      : listed.options.flatMap(({ label, means }, at) => (means === answer.choice ? [{ number: at + 1, label }] : []));
  if (listed.multiple) return (menu) => tickExactly(menu, listed, chosen);
  const [only, another] = chosen;
  return only && !another ? (menu) => select(menu, finderOf(listed, only)) : undefined;
}

/** By its place while the list is as it was listed. Once that has scrolled or changed, by its label, if that is unique. */
function finderOf(listed: Menu, { number, label: named }: ChosenOption): Finder {
  // The label that was journaled is redacted.
  const label = number === null ? named : listed.options[number - 1]?.label;
  return ({ options }) => {
    const choosable = options.filter(isChoosable);
    const isAsListed =
      choosable.length === listed.options.length &&
      choosable.every((option, at) => textsOf(option).some((text) => textsOf(listed.options[at]).includes(text)));
    const [found, another] =
      number !== null && isAsListed
        ? [choosable[number - 1]]
        : choosable.filter((option) => label !== undefined && textsOf(option).includes(label));
    return found && !another ? options.indexOf(found) : -1;
  };
}

/** Clack draws a ticked option's hint in the label's own style, so there it reads as part of the label. */
function textsOf(option: Pick<ScreenOption, 'label' | 'detail' | 'checked'> | undefined): string[] {
  if (!option) return [];
  return option.detail && option.checked ? [option.label, `${option.label} (${option.detail})`] : [option.label];
}

const focusOf: Finder = ({ options }) => options.findIndex(({ focused }) => focused);
const withRole =
  (wanted: ScreenOption['role']): Finder =>
  ({ options }) =>
    options.findIndex(({ role }) => role === wanted);
const placeOf = (menu: ScreenMenu): string => `${focusOf(menu)} ${menu.options[focusOf(menu)]?.label ?? ''}`;

/** Steps towards an option that is in sight. For one that is not, goes round the list, or to both of its ends. */
function* moveTo(start: ScreenMenu, find: Finder): MenuPlan {
  const tried = new Set<string>();
  let [menu, step] = [start, 1];
  for (;;) {
    const [from, to, place] = [focusOf(menu), find(menu), placeOf(menu)];
    if (to >= 0 && to === from) return menu;
    if (to >= 0) step = Math.sign(to - from);
    const attempt = `${place} ${step} ${to}`;
    if (tried.has(attempt) || (to < 0 && !menu.hasMore && tried.size === 0)) return undefined;
    tried.add(attempt);
    const isShown = (now: ScreenMenu) => focusOf(now) >= 0 && placeOf(now) !== place;
    menu = yield {
      keys: keyFor(menu, step),
      isShown,
      leavesNoTrace: true,
      mayBeIgnored: to < 0 && !menu.options[from + step],
    };
    if (placeOf(menu) !== place) continue;
    // Only if that key was ignored, and is not merely late, does the opposite one lead to the neighbour.
    step = -step;
    const neighbour = menu.options[from + step]?.label;
    const isBack = (now: ScreenMenu) => neighbour !== undefined && now.options[focusOf(now)]?.label === neighbour;
    menu = yield { keys: keyFor(menu, step), isShown: isBack, leavesNoTrace: true };
    if (step > 0) return undefined;
  }
}

const keyFor = ({ keys }: ScreenMenu, step: number): string => (step > 0 ? keys.next : keys.previous);

function* setTick(menu: ScreenMenu, checked: boolean, leavesNoTrace = true): Generator<Press, ScreenMenu, ScreenMenu> {
  const at = focusOf(menu);
  const isSet = (now: ScreenMenu) => focusOf(now) === at && (now.options[at]?.checked ?? checked) === checked;
  return isSet(menu) ? menu : yield { keys: menu.keys.tick, isShown: isSet, leavesNoTrace };
}

/** In a list of radio buttons, Enter hands in the one that is ticked, and not the one that is selected. */
function* select(start: ScreenMenu, find: Finder): MenuPlan {
  const menu = yield* moveTo(start, find);
  return menu && (yield* setTick(menu, true));
}

/** Options that were neither listed nor named stay as they are. */
function* tickExactly(start: ScreenMenu, listed: Menu, chosen: readonly ChosenOption[]): MenuPlan {
  const wanted = [
    ...listed.options.map(({ label }, at) => ({
      find: finderOf(listed, { number: at + 1, label }),
      checked: chosen.some(({ number }) => number === at + 1),
    })),
    ...chosen.filter(({ number }) => number === null).map((each) => ({ find: finderOf(listed, each), checked: true })),
  ];
  let menu: ScreenMenu | undefined = start;
  for (const [at, { find, checked }] of wanted.entries()) {
    if (menu.options[find(menu)]?.checked === checked) continue;
    menu = yield* moveTo(menu, find);
    if (!menu) return undefined;
    menu = yield* setTick(menu, checked, at < listed.options.length);
  }
  if (menu.hasSubmit) menu = yield* moveTo(menu, withRole('submit'));
  // One tick can set or clear another.
  const last = menu;
  return last && wanted.every(({ find, checked }) => (last.options[find(last)]?.checked ?? checked) === checked)
    ? last
    : undefined;
}

function* fillIn(start: ScreenMenu, text: string): MenuPlan {
  // Enter alone takes the field as it stands. In a list it would hand in an option that nobody chose.
  if (text === '') return start.field && start.options.length === 0 ? start : undefined;
  let menu = start.hasMore || withRole('field')(start) >= 0 ? yield* moveTo(start, withRole('field')) : start;
  if (!menu?.field) return undefined;
  const { opensWith } = menu.field;
  if (menu.field.text === undefined && opensWith !== undefined) {
    menu = yield { keys: opensWith, isShown: ({ field }) => field?.text !== undefined };
  }
  // Anywhere but in the field, the letters of the text would be commands.
  if (menu.field?.text === undefined) return undefined;
  if (menu.field.text !== '') yield { keys: CLEAR_LINE, isShown: ({ field }) => field?.text === '' };
  return yield {
    keys: text,
    pauseMs: ENTER_AFTER_MS,
    isShown: ({ field }) => field?.mayShowNothing === true || echoes(field?.text ?? '', text),
  };
}

/** A field may wrap the text, mask it, or show only its end. */
function echoes(shown: string, text: string): boolean {
  const [echo, typed] = [shown.replace(/\s/g, ''), text.replace(/\s/g, '')];
  return echo !== '' && (MASK.test(echo) || typed.endsWith(echo));
}
