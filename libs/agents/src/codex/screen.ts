import { tableAdapter, type Panel } from '#terminal/reading/dialog-table';
import { digitOf, press, select } from '#terminal/reading/key-rules';
import { ESCAPE } from '#terminal/reading/keys';
import { numberedMenu } from '#terminal/reading/menu';
import { flow, isBlank, trimBlank } from '#terminal/reading/rows';
import { mcpName, nameIn, subjectIn, toolCallIn, type Subject } from '#terminal/reading/subject';
import type { View } from '#terminal/screen/view';
import { answeredBy } from '../common/dialogs.js';
import { modelsQuestion } from './question.js';

const HEADING = /^ {2}(?:Would you like to |Allow the \S+ |Folder access$|Hooks need review$)/;
const FOOTER = /^ {2}(?:Press )?enter\b/;
const FOOTER_ROWS_MAX = 3;
const CUT = /^ *\[… \d+ lines?\]/;
const UNKNOWN_BODY_ROWS = 8;

/** Codex's dialogs have no border. One is live when its footer ends the screen, where the input box would be. */
function panel({ rows, screen }: View): Panel | undefined {
  const footer = rows.findLastIndex((row) => FOOTER.test(row));
  const tail = rows.slice(footer);
  if (footer < 0 || tail.length > FOOTER_ROWS_MAX || tail.some((row) => !/^ {2}\S/.test(row))) return undefined;
  const menu = numberedMenu(rows.slice(0, footer));
  if (!menu || !/^[↑↓ ]*$/.test(flow(menu.below))) return undefined;

  // A command's lines can imitate the heading, but are not bold. Taking the first of several keeps every line in view.
  const headings = menu.above.flatMap((row, index) => (HEADING.test(row) ? [index] : []));
  const bold = headings.filter((row) => screen.style(row, 2).bold && screen.style(row, 8).bold);
  const [top, second] = bold.length > 0 ? bold : headings;
  const body = trimBlank(menu.above.slice(top ?? -UNKNOWN_BODY_ROWS));
  return { body, whole: top !== undefined && second === undefined, options: menu.options };
}

function command({ body, whole }: Panel): Subject | undefined {
  const start = body.findIndex((row) => row.startsWith('  $ '));
  if (start < 0) return undefined;
  const rows = body.slice(start).map((row, index) => row.slice(index === 0 ? 4 : 2));
  return subjectIn(
    rows.filter((row) => !CUT.test(row)),
    whole && rows.length === 1,
  );
}

/** Never exact, because a patch can also delete and move files. */
function destinations({ body }: Panel): Subject {
  const paths = body
    .map((row) => row.trim())
    .join('')
    .split('Destination:')
    .slice(1);
  return { text: paths.map((path) => path.trim()).join('\n') || flow(body.slice(1)), exact: false };
}

function tool({ body, whole }: Panel): Subject | undefined {
  const [, server, name] = /^Allow the (\S+) MCP server to run tool "([^"]+)"\?/.exec(flow(body)) ?? [];
  return server && name ? toolCallIn(mcpName(server, name), body.slice(1), whole) : undefined;
}

/** The user's earlier messages have the same marker, but the cursor is not in them. */
function hasInputBox({ rows, screen: { cursor } }: View): boolean {
  const start = rows.slice(0, cursor.row + 1).findLastIndex((row) => /^\S/.test(row));
  // The box is drawn before Codex takes input, and the status line under it only afterwards.
  return /^[›!](?: |$)(?!\d\. )/.test(rows[start] ?? '') && !rows.slice(cursor.row + 1).every(isBlank);
}

// Esc denies, because No is option 2, 3 or 4, and in the MCP dialog 3 allows for ever.
const ANSWER_KEYS = { allow: digitOf(/^Yes, proceed\b/), deny: press(ESCAPE) };

export const codexScreen = tableAdapter({
  guardMs: 0,
  steadyMs: 30,
  panel,
  modelsQuestion,
  inputBox: {
    isShown: hasInputBox,
    isWorking: ({ rows, screen }) =>
      /^[\u2800-\u28ff]/.test(screen.title) || /• esc to interrupt\)/.test(flow(rows.slice(-9))),
  },
  dialogs: [
    ...answeredBy(ANSWER_KEYS, [
      { name: 'command', kind: 'command', says: /^Would you like to run the following command\?/, subject: command },
      { name: 'edit', kind: 'edit', says: /^Would you like to make the following edits\?/, subject: destinations },
      {
        name: 'MCP call',
        kind: 'mcp',
        says: /^Allow the \S+ MCP server/,
        subject: tool,
        allow: digitOf(/^Allow(?: {2}|$)/),
      },
    ]),
    {
      name: 'folder trust',
      kind: 'trust',
      says: /^Folder access .*Trust this folder\?/,
      subject: ({ body }) => nameIn(trimBlank(body.slice(1)).slice(0, 1), false),
      allow: select(/^Trust and continue/),
    },
    {
      name: 'hook trust',
      kind: 'trust',
      says: /^Hooks need review/,
      subject: () => ({ text: 'new or changed hooks', exact: false }),
      allow: select(/^Trust all and continue/),
      deny: select(/^Continue without trusting/),
    },
  ],
});
