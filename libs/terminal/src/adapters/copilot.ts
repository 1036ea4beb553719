import { tableAdapter, type Panel } from '../reading/dialog-table.js';
import { digitOf, press, select } from '../reading/key-rules.js';
import { ESCAPE } from '../reading/keys.js';
import { numberedMenu } from '../reading/menu.js';
import { flow, isRule, lastBox, lastParagraph, ruledInputBox, trimBlank } from '../reading/rows.js';
import { nameIn, subjectIn, type Subject } from '../reading/subject.js';
import type { View } from '../screen/view.js';

function panel({ rows }: View): Panel | undefined {
  const box = lastBox(rows, 0);
  const menu = box && !box.below.some(isRule) ? numberedMenu(box.rows, 2) : undefined;
  return box && menu && { body: trimBlank(menu.above), whole: box.whole, options: menu.options };
}

/** The heading is the model's own description. A tall command loses its start, and the box's top with it. */
function boxed({ body, whole }: Panel): Subject | undefined {
  const box = lastBox(body, 0);
  return box && subjectIn(box.rows, whole && box.whole);
}

function file({ body }: Panel): Subject | undefined {
  const asked = lastParagraph(body);
  const path = /^Do you want to \w+ ?(.+)\?$/.exec(asked.map((row) => row.trim()).join(''))?.[1] ?? '';
  return nameIn([path], asked.length === 1 && path.startsWith('/'));
}

// The No option is a text field, which its digit only focuses.
const once = { allow: digitOf(/^Yes$/), deny: press(ESCAPE) };

export const copilot = tableAdapter({
  guardMs: 0,
  steadyMs: 50,
  panel,
  inputBox: {
    isShown: ({ rows }) => ruledInputBox(rows) >= 0,
    isWorking: ({ rows }) => /\bWorking\b|\besc (?:esc|interrupt)\b/.test(flow(rows.slice(rows.findLastIndex(isRule)))),
  },
  dialogs: [
    { name: 'command', kind: 'command', says: /╯ Do you want to run this command\?$/, subject: boxed, ...once },
    { name: 'edit', kind: 'edit', says: /Do you want to edit [^?]+\?$/, subject: file, ...once },
    { name: 'write', kind: 'write', says: /Do you want to create [^?]+\?$/, subject: file, ...once },
    {
      name: 'folder trust',
      kind: 'trust',
      says: /^Confirm folder trust .*Do you trust the files in this folder\?$/,
      subject: (shown) => nameIn(lastBox(shown.body, 0)?.rows ?? [], false),
      allow: select(/^Yes$/),
    },
  ],
});
