import { question, type ScreenDialog } from '#terminal/reading/adapter';
import { tableAdapter, type Panel } from '#terminal/reading/dialog-table';
import { numberedMenu } from '#terminal/reading/menu';
import { flow, lastBox, trimBlank, type Rows } from '#terminal/reading/rows';
import { subjectIn, type Subject } from '#terminal/reading/subject';
import { namesASecret, soundsLikeAQuestion, yesAndNo } from '#terminal/reading/wording';
import type { View } from '#terminal/screen/view';
import { modelsQuestion } from './question.js';
import { heading, ANSWER_KEYS, SHARED_DIALOGS } from './shared-dialogs.js';

const HIDDEN = /^\.\.\. .*hidden.* \.\.\.$/;

/** The input box is a horizontal line from column 0, with a prompt marker somewhere under it. */
function hasInputBox(rows: Rows): boolean {
  const below = lastBox(rows, 1)?.below ?? rows;
  const rule = below.findIndex((row) => /^─{8}/.test(row));
  return rule >= 0 && below.slice(rule).some((row) => /^ ?[>!*](?: |$)/.test(row));
}

function panel({ rows }: View): Panel | undefined {
  const box = lastBox(rows, 1);
  // The trust dialog stays painted while Gemini restarts.
  if (!box || hasInputBox(rows) || flow(box.below).includes('is restarting')) return undefined;
  const menu = numberedMenu(box.rows, 2);
  if (!menu?.options.some((option) => option.selected)) return undefined;
  return { body: trimBlank(menu.above), whole: box.whole, options: menu.options };
}

/** Exact only if heading and box agree: the heading cuts a long command, and early frames cut the box unmarked. */
function command(shown: Panel): Subject | undefined {
  const box = lastBox(shown.body, 0);
  if (!box) return undefined;
  const named = heading(shown).replace(/^\? +Shell +/, '');
  return subjectIn(
    box.rows.filter((row) => !HIDDEN.test(row)),
    shown.whole && box.whole && box.above.length === 1 && box.rows.length === 1 && box.rows[0] === named,
  );
}

/** Gemini shows "Tab to focus" for any command that has gone quiet, so its last line must also be a question. */
function commandsOwnQuestion({ rows }: View): ScreenDialog | undefined {
  const box = lastBox(rows, 0);
  const asked = trimBlank(box?.rows.slice(1) ?? []).at(-1) ?? '';
  if (!/\(Tab to focus\)/i.test(flow([box?.rows[0] ?? '', ...(box?.below ?? [])])) || !soundsLikeAQuestion(asked)) {
    return undefined;
  }
  const kind = yesAndNo(asked) ? 'confirm' : namesASecret(asked) ? 'credential' : 'question';
  // Keys reach the command only while it has the focus, which a person must give it.
  return {
    rule: "a command's own question",
    question: question(kind, asked),
    identity: asked,
    keys: {},
    steadyMs: 100,
  };
}

export const geminiScreen = tableAdapter({
  guardMs: 0,
  steadyMs: 50,
  inexactSteadyMs: 400,
  panel,
  modelsQuestion: ({ rows }) => {
    const box = lastBox(rows, 1);
    return box && !hasInputBox(rows) ? modelsQuestion(box) : undefined;
  },
  inputBox: {
    isShown: ({ rows }) => hasInputBox(rows),
    isWorking: ({ rows, screen }) => /^[✦⏲✋]/.test(screen.title) || flow(rows.slice(-12)).includes('(esc to cancel,'),
    dialogBeside: commandsOwnQuestion,
  },
  dialogs: [
    { name: 'question', kind: 'question', says: /^Answer Questions\b/ },
    {
      name: 'command',
      kind: 'command',
      says: /╯ [^╯]*Allow execution of (?!MCP)[^╯]*\?[^╯]*$/,
      subject: command,
      ...ANSWER_KEYS,
    },
    ...SHARED_DIALOGS,
  ],
});
