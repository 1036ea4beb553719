import { CHOICES, type Choice, type PromptKind, type ToolCall } from '#domain/question';
import { question, summaryOf, type Adapter, type Dialog, type Keys } from '../adapter.js';
import type { View } from '../screen/view.js';
import { DOWN, ENTER, lineKeys, UP } from './keys.js';
import { anyLineDialog } from './line-dialog.js';
import type { Option } from './menu.js';
import { flow, lastParagraph, trimBlank, type Rows } from './rows.js';
import { unknownDialog } from './unknown-dialog.js';

/** An agent's dialog, cut out of the screen but not yet understood. */
export interface Panel {
  /** The rows above the options. */
  readonly body: Rows;
  /** False when its top is off the screen. */
  readonly whole: boolean;
  readonly options: readonly Option[];
  /** The answers that it takes in its present state, where that is not all of them. */
  readonly takes?: readonly Choice[];
}

export interface Subject {
  readonly text: string;
  /** The screen proves that this is all of it, character for character. */
  readonly exact: boolean;
  readonly toolCall?: ToolCall;
}

/** Gives no keys when the panel lacks the option that they are meant for. */
export type KeyRule = (panel: Panel, reread: (view: View) => Panel | undefined) => Keys | undefined;

export interface DialogRule {
  readonly name: string;
  readonly kind: PromptKind;
  /** Matched against the panel's body as one line. */
  readonly says: RegExp;
  /** Undefined while the subject is not drawn yet. */
  readonly subject?: (panel: Panel, view: View) => Subject | undefined;
  readonly allow?: KeyRule;
  readonly deny?: KeyRule;
}

/** All that is particular to one full-screen agent. */
export interface DialogTable extends Pick<Adapter, 'guardMs'> {
  readonly steadyMs: number;
  /** The live dialog. An imitation in the transcript must not be one. */
  readonly panel: (view: View) => Panel | undefined;
  readonly hasInputBox: (view: View) => boolean;
  /** Asked only while the input box is shown. */
  readonly isWorking: (view: View) => boolean;
  /** The first that matches reads the panel. */
  readonly dialogs: readonly DialogRule[];
}

export function tableAdapter(table: DialogTable): Adapter {
  return {
    guardMs: table.guardMs,
    lineOriented: false,
    read(view) {
      const panel = table.panel(view);
      const known = panel && knownDialog(table, panel, view);
      if (known) return { dialog: known, activity: 'unknown' };
      if (!panel && table.hasInputBox(view)) return { activity: table.isWorking(view) ? 'working' : 'idle' };
      const dialog = panel ? unknownPanel(panel) : (unknownDialog(view, { footerSuffices: true }) ?? plainRead(view));
      return { dialog, activity: 'unknown' };
    },
    // Unbracketed text can switch these agents to a shell mode that runs it unasked.
    keysForLine: (text) => lineKeys(text, true, table.hasInputBox),
  };
}

/** The digit of the option with this label, for menus where a digit acts at once. */
export function digitOf(label: RegExp): KeyRule {
  return ({ options }) => {
    const digit = options.find((option) => label.test(option.label))?.digit;
    return digit === undefined ? undefined : [{ keys: digit }];
  };
}

export function press(keys: string): KeyRule {
  return () => [{ keys }];
}

/** Moves to the option with this label, and presses Enter only once the marker is seen on it. */
export function select(label: RegExp): KeyRule {
  return ({ options }, reread) => {
    const from = options.findIndex((option) => option.selected);
    const to = options.findIndex((option) => label.test(option.label));
    if (from < 0 || to < 0) return undefined;
    const moves = Array.from({ length: Math.abs(to - from) }, (_, step) => ({
      keys: to > from ? DOWN : UP,
      afterMs: step === 0 ? 0 : 50,
    }));
    const ready = (view: View) => reread(view)?.options.some((it) => it.selected && label.test(it.label)) ?? false;
    return [...moves, { keys: ENTER, ready }];
  };
}

/** What an agent draws where it has cut something, and characters that do not show what they are. */
const NOT_LITERAL = /[…\u{fffd}\p{C}\p{Zl}\p{Zp}\u2400-\u2426]|(?! )\p{Zs}/u;

/** Text from the screen is exact only on one row, since a wrap looks the same as a newline. */
export function subjectIn(rows: Rows, uncut: boolean): Subject | undefined {
  const text = trimBlank(rows).join('\n');
  if (text === '') return undefined;
  // Space at the end of a row cannot be seen, and after a backslash it would matter.
  return { text, exact: uncut && rows.length === 1 && !NOT_LITERAL.test(text) && !text.endsWith('\\') };
}

/** A path, a URL or a name, which a wrap may have broken anywhere. */
export function nameIn(rows: Rows, uncut: boolean): Subject | undefined {
  const subject = subjectIn(
    rows.map((row) => row.trim()),
    uncut,
  );
  return subject && { text: subject.text.replaceAll('\n', ''), exact: subject.exact && !subject.text.includes('...') };
}

/** An MCP call as the screen shows it, with arguments from rows of the form `name: value`. */
export function toolCallIn(name: string, rows: Rows, exact: boolean): Subject {
  const pairs = rows.flatMap((row): [string, string][] => {
    const [, key, value] = /^\s*([\w.-]+): (.*)$/.exec(row) ?? [];
    return key === undefined || value === undefined ? [] : [[key, value]];
  });
  return { text: name, exact, toolCall: { name, arguments: Object.fromEntries(pairs) } };
}

function knownDialog(table: DialogTable, panel: Panel, view: View): Dialog | undefined {
  const says = flow(panel.body);
  const rule = table.dialogs.find((candidate) => candidate.says.test(says));
  const subject = rule?.subject?.(panel, view);
  if (!rule || (rule.subject && !subject)) return undefined;
  const keys: Dialog['keys'] = {};
  for (const choice of panel.takes ?? CHOICES) keys[choice] = rule[choice]?.(panel, table.panel);
  // A credential dialog may show part of the secret.
  const asks = rule.kind === 'credential' ? rule.name : flow(lastParagraph(panel.body));
  return {
    rule: rule.name,
    question: question(rule.kind, summaryOf(rule.kind, subject?.text ?? null) ?? asks, {
      subject: subject?.text ?? null,
      exact: subject?.exact ?? false,
      toolCall: subject?.toolCall ?? null,
      choices: CHOICES.filter((choice) => keys[choice]),
    }),
    identity: subject ? subject.text + (subject.toolCall ? JSON.stringify(subject.toolCall.arguments) : '') : asks,
    keys,
    steadyMs: table.steadyMs,
  };
}

function unknownPanel({ body }: Panel): Dialog {
  const summary = flow(lastParagraph(body)) || 'A dialog that Belay does not know';
  return { rule: 'unknown panel', question: question('other', summary), identity: flow(body), keys: {}, steadyMs: 400 };
}

/** A wrapper script may ask before the agent starts. The agent itself never reads in line mode. */
function plainRead(view: View): Dialog | undefined {
  const dialog = anyLineDialog(view);
  return dialog && view.state.canonical && view.state.reading === 'yes' ? dialog : undefined;
}
