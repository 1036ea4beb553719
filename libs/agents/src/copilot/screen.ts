import { tableAdapter, type Panel } from '#terminal/reading/dialog-table';
import { digitOf, press, select } from '#terminal/reading/key-rules';
import { ESCAPE } from '#terminal/reading/keys';
import { numberedMenu } from '#terminal/reading/menu';
import { flow, isRule, lastBox, lastParagraph, ruledInputBox, trimBlank, type Rows } from '#terminal/reading/rows';
import { mcpName, nameIn, subjectIn, toolCallIn, type Subject } from '#terminal/reading/subject';
import type { View } from '#terminal/screen/view';

const SQUEEZED = /^([ ❯])(?=[2-9]\. )/;

/** An option that is a column or two too long for its row is drawn a column to the left. Its second row may be blank. */
function realigned(rows: Rows): Rows {
  const isSqueezed = (at: number) => SQUEEZED.test(rows[at] ?? '') && /^(?: \S|$)/.test(rows[at + 1] ?? '');
  return rows.flatMap((row, at) => {
    if (isSqueezed(at - 1)) return row === '' ? [] : ` ${row}`;
    return isSqueezed(at) ? row.replace(SQUEEZED, '$1 ') : row;
  });
}

function panel({ rows }: View): Panel | undefined {
  const box = lastBox(rows, 0);
  const menu = box && !box.below.some(isRule) ? numberedMenu(realigned(box.rows), 2) : undefined;
  return box && menu && { body: trimBlank(menu.above), whole: box.whole, options: menu.options };
}

/** Reads the inner box, since the model writes the heading. A tall command loses its start and the box's top border. */
function boxed({ body, whole }: Panel): Subject | undefined {
  const box = lastBox(body, 0);
  return box && subjectIn(box.rows, whole && box.whole);
}

function file({ body }: Panel): Subject | undefined {
  const asked = lastParagraph(body);
  const path = /^Do you want to \w+ ?(.+)\?$/.exec(asked.map((row) => row.trim()).join(''))?.[1] ?? '';
  return nameIn([path], asked.length === 1 && path.startsWith('/'));
}

/** The paths are in the first box. A second box names the folder that another option would allow. */
function outsidePaths({ body }: Panel): Subject | undefined {
  return subjectIn(lastBox(body.slice(0, body.findIndex((row) => row.startsWith('╰')) + 1), 0)?.rows ?? [], false);
}

/** The heading is only the tool's title. Its name and its server are in the option that would allow it for good. */
function tool({ body, options }: Panel): Subject {
  const [, name, server] =
    /^Yes, and don't ask again for tool "([^"]+)" from "([^"]+)"/.exec(options[1]?.label ?? '') ?? [];
  const pairs = (lastBox(body, 0)?.rows ?? []).map((row) => row.replace(/^ {2}"([^"]+)": (.*?),?$/, '$1: $2'));
  return toolCallIn(name && server ? mcpName(server, name) : (body[0] ?? ''), pairs, name !== undefined);
}

// Esc denies, because the No option is a text field, which its digit only focuses.
const ANSWER_KEYS = { allow: digitOf(/^Yes$/), deny: press(ESCAPE) };

export const copilotScreen = tableAdapter({
  guardMs: 0,
  steadyMs: 50,
  panel,
  inputBox: {
    isShown: ({ rows }) => ruledInputBox(rows) >= 0,
    isWorking: ({ rows }) => /\bWorking\b|\besc (?:esc|interrupt)\b/.test(flow(rows.slice(rows.findLastIndex(isRule)))),
  },
  dialogs: [
    { name: 'command', kind: 'command', says: /╯ Do you want to run this command\?$/, subject: boxed, ...ANSWER_KEYS },
    { name: 'MCP call', kind: 'mcp', says: /Do you want to use this tool\?$/, subject: tool, ...ANSWER_KEYS },
    {
      name: 'read outside',
      kind: 'read',
      says: /^Allow path access [─ ]*This action may read the [^╭]*╭.* allow this\?$/,
      subject: outsidePaths,
      ...ANSWER_KEYS,
    },
    {
      name: 'access outside',
      kind: 'trust',
      says: /^Allow path access .*╯ Do you want to allow this\?$/,
      subject: outsidePaths,
      ...ANSWER_KEYS,
    },
    { name: 'edit', kind: 'edit', says: /Do you want to edit [^?]+\?$/, subject: file, ...ANSWER_KEYS },
    { name: 'write', kind: 'write', says: /Do you want to create [^?]+\?$/, subject: file, ...ANSWER_KEYS },
    {
      name: 'folder trust',
      kind: 'trust',
      says: /^Confirm folder trust .*Do you trust the files in this folder\?$/,
      subject: (shown) => nameIn(lastBox(shown.body, 0)?.rows ?? [], false),
      allow: select(/^Yes$/),
    },
  ],
});
