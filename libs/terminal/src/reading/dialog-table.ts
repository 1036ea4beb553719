import { CHOICES, type Choice, type PromptKind } from '#domain/question';
import { question, summaryOf, type Adapter, type ScreenDialog, type Keys } from './adapter.js';
import type { View } from '../screen/view.js';
import { lineKeys } from './keys.js';
import { anyLineDialog } from './line-dialog.js';
import type { Option } from './menu.js';
import { menuDialog } from './menu-dialog.js';
import type { ScreenMenu } from './menu-shape.js';
import { flow, lastParagraph, type Rows } from './rows.js';
import type { Subject } from './subject.js';
import { unknownDialog } from './unknown-dialog.js';

/** The part of the screen that holds an agent's dialog, before any rule has read it. */
export interface Panel {
  /** The rows above the options. */
  readonly body: Rows;
  /** False when its top is off the screen. */
  readonly whole: boolean;
  readonly options: readonly Option[];
  /** The answers that the dialog accepts at present, if not all of them. */
  readonly takes?: readonly Choice[];
}

/** Finds the keys for one answer. Undefined if the panel lacks the option that they are meant for. */
export type KeyRule = (panel: Panel, reread: (view: View) => Panel | undefined) => Keys | undefined;

export interface DialogRule {
  readonly name: string;
  readonly kind: PromptKind;
  /** Matched against the panel's body as one line. */
  readonly says: RegExp;
  /** A further condition, on the screen outside the panel. */
  readonly when?: (view: View) => boolean;
  /** Undefined while the subject is not drawn yet. */
  readonly subject?: (panel: Panel, view: View) => Subject | undefined;
  readonly allow?: KeyRule;
  readonly deny?: KeyRule;
}

/** Describes one full-screen agent's dialogs and input box, for `tableAdapter`. */
export interface DialogTable extends Pick<Adapter, 'guardMs'> {
  readonly steadyMs: number;
  /** Replaces `steadyMs` for a subject that is not exact, which some agents take several frames to lay out. */
  readonly inexactSteadyMs?: number;
  /** Finds the active dialog. It must not match text in the conversation that imitates one. */
  readonly panel: (view: View) => Panel | undefined;
  /** Reads a multiple-choice question that the model asks. It is never taken for one of the agent's own dialogs. */
  readonly modelsQuestion?: (view: View) => ScreenMenu | undefined;
  /** The box in which a user types to the agent. Absent if its look is not known. */
  readonly inputBox?: {
    readonly isShown: (view: View) => boolean;
    readonly isWorking: (view: View) => boolean;
    /** A question that is asked while the box stays, such as a running command's own. */
    readonly dialogBeside?: (view: View) => ScreenDialog | undefined;
  };
  /** The first rule that matches reads the panel. */
  readonly dialogs: readonly DialogRule[];
}

export function tableAdapter(table: DialogTable): Adapter {
  const { inputBox } = table;
  return {
    guardMs: table.guardMs,
    lineOriented: false,
    read(view) {
      const panel = table.panel(view);
      const known = panel && knownDialog(table, panel, view);
      const asked = !known || known.question.kind === 'question' ? table.modelsQuestion?.(view) : undefined;
      if (asked) return { dialog: menuDialog('question', asked), activity: 'unknown' };
      if (known) return { dialog: known, activity: 'unknown' };
      if (panel) return { dialog: unknownPanel(panel), activity: 'unknown' };
      if (inputBox?.isShown(view)) {
        return { dialog: inputBox.dialogBeside?.(view), activity: inputBox.isWorking(view) ? 'working' : 'idle' };
      }
      // Key hints stand under an input box too, so they mean a dialog only when that is known to be absent.
      const dialog = unknownDialog(view, { footerSuffices: inputBox !== undefined }) ?? plainRead(view);
      return { dialog, activity: 'unknown' };
    },
    // Always sent as a paste, since typed text can switch these agents to a shell mode that runs it without asking.
    keysForLine: (text) => lineKeys(text, true, inputBox?.isShown),
  };
}

function knownDialog(table: DialogTable, panel: Panel, view: View): ScreenDialog | undefined {
  const says = flow(panel.body);
  const rule = table.dialogs.find((candidate) => candidate.says.test(says) && (candidate.when?.(view) ?? true));
  const subject = rule?.subject?.(panel, view);
  if (!rule || (rule.subject && !subject)) return undefined;
  const keys: ScreenDialog['keys'] = {};
  for (const choice of panel.takes ?? CHOICES) keys[choice] = rule[choice]?.(panel, table.panel);
  // A credential dialog may show part of the secret, so the rule's name stands in for its text.
  const asks = rule.kind === 'credential' ? rule.name : flow(lastParagraph(panel.body));
  return {
    rule: rule.name,
    question: question(rule.kind, summaryOf(rule.kind, subject?.text ?? null) ?? subject?.text ?? asks, {
      subject: subject?.text ?? null,
      exact: subject?.exact ?? false,
      toolCall: subject?.toolCall ?? null,
      choices: CHOICES.filter((choice) => keys[choice]),
    }),
    identity: subject ? subject.text + (subject.toolCall ? JSON.stringify(subject.toolCall.arguments) : '') : asks,
    keys,
    steadyMs: (subject?.exact === false ? table.inexactSteadyMs : undefined) ?? table.steadyMs,
  };
}

function unknownPanel({ body }: Panel): ScreenDialog {
  const summary = flow(lastParagraph(body)) || 'A dialog that Belay does not know';
  return { rule: 'unknown panel', question: question('other', summary), identity: flow(body), keys: {}, steadyMs: 400 };
}

/** A wrapper script may ask before the agent starts. The agent itself never reads in line mode. */
function plainRead(view: View): ScreenDialog | undefined {
  const dialog = anyLineDialog(view);
  return dialog && view.state.canonical && view.state.reading === 'yes' ? dialog : undefined;
}
