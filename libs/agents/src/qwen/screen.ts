import { tableAdapter, type Panel } from '#terminal/reading/dialog-table';
import { numberedMenu } from '#terminal/reading/menu';
import { flow, isBlank, isRule, lastBox, ruledInputBox, trimBlank } from '#terminal/reading/rows';
import { subjectIn, type Subject } from '#terminal/reading/subject';
import type { View } from '#terminal/screen/view';
import { heading, ANSWER_KEYS, SHARED_DIALOGS } from '../gemini/shared-dialogs.js';

const HIDDEN = /^\.\.\. .*hidden \.\.\.$/;
/** Qwen drops characters where it wraps, so a row that comes this close to the border may have lost its end. */
const MARGIN_COLS = 20;

/** Queued tool calls share one box. The live one is the last that is named above the options. */
function panel({ rows }: View): Panel | undefined {
  const box = lastBox(rows, 3);
  const menu = box && !box.below.some(isRule) ? numberedMenu(box.rows, 2) : undefined;
  if (!box || !menu?.options.some((option) => option.selected)) return undefined;
  const top = menu.above.findLastIndex((row) => row.startsWith('? '));
  return { body: trimBlank(menu.above.slice(Math.max(top, 0))), whole: top >= 0, options: menu.options };
}

function command(panel: Panel, { screen }: View): Subject | undefined {
  const { body } = panel;
  const end = body.findLastIndex((row) => row.startsWith('Allow execution'));
  const rows = trimBlank(body.slice(body.findIndex(isBlank) + 1, end)).map((row) => row.replace(/^ {1,2}/, ''));
  const [row = ''] = rows;
  const named = heading(panel).replace(/^\? +Shell /, '');
  const agrees = named.startsWith(row) || row.startsWith(named.replace(/…$/, ''));
  const alone = end === 4 && rows.length === 1 && Buffer.byteLength(row) + MARGIN_COLS <= screen.size.cols;
  return subjectIn(
    rows.filter((shown) => !HIDDEN.test(shown)),
    panel.whole && agrees && alone,
  );
}

export const qwenScreen = tableAdapter({
  guardMs: 200,
  steadyMs: 80,
  panel,
  inputBox: {
    isShown: ({ rows }) => ruledInputBox(rows) >= 0,
    isWorking: ({ rows }) => flow(rows.slice(0, ruledInputBox(rows)).slice(-4)).includes('esc to cancel'),
  },
  dialogs: [
    { name: 'question', kind: 'question', says: /^\? AskUserQuestion / },
    { name: 'command', kind: 'command', says: /Allow execution of: '.*'\?$/, subject: command, ...ANSWER_KEYS },
    ...SHARED_DIALOGS,
  ],
});
