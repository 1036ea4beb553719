import { tableAdapter, type KeyRule, type Panel } from '#terminal/reading/dialog-table';
import { isSelected } from '#terminal/reading/key-rules';
import { ENTER } from '#terminal/reading/keys';
import { subjectIn, type Subject } from '#terminal/reading/subject';
import type { View } from '#terminal/screen/view';
import { parseObject } from '../common/json.js';

const REQUEST_LINES_MAX = 200;
const SHELL = /^(?:developer__)?shell$/;

/** An open menu runs from ◆ to └, or from * to — in ASCII. An answered one starts with ◇ or o instead. */
function panel({ rows }: View): Panel | undefined {
  if (!/^[└—]$/.test(rows.at(-1) ?? '')) return undefined;
  const above = rows.slice(0, -1);
  const top = above.findLastIndex((row) => /^[◆*◇o] {2}\S/.test(row));
  const first = above.findIndex((row, index) => index > top && /^[│|] {2}/.test(row));
  if (first < 0 || !/^[◆*]/.test(above[top] ?? '')) return undefined;
  const options = above
    .slice(first)
    .filter((row) => /^[│|] {2}/.test(row))
    .map((row) => ({ label: row.slice(5).replace(/ \(.*/, ''), selected: /[●>]/.test(row.charAt(3)) }));
  return { body: [above.slice(top, first).join('').slice(3)], whole: true, options };
}

/** Goose prints the call as JSON right above the menu, so wraps can be undone and its strings cannot imitate it. */
function toolCall({ rows, screen }: View): { name: string; arguments: Record<string, unknown> } | undefined {
  const lines: string[] = [];
  let row = rows.findLastIndex((text) => /^[◆*] {2}\S/.test(text)) - 1;
  while (lines.length < REQUEST_LINES_MAX) {
    const { text, firstRow } = screen.line(row);
    if (text.trimEnd() === '  Tool approval request') break;
    lines.unshift(text);
    row = firstRow - 1;
  }
  const { tool_name: name, arguments: given } = parseObject(lines.join('\n')) ?? {};
  return typeof name === 'string' ? { name, arguments: Object(given) as Record<string, unknown> } : undefined;
}

function command(_: Panel, view: View): Subject | undefined {
  const text = toolCall(view)?.arguments.command;
  return typeof text === 'string' ? subjectIn(text.split('\n'), true) : undefined;
}

function tool(_: Panel, view: View): Subject {
  const call = toolCall(view);
  return call
    ? { text: call.name, exact: true, toolCall: call }
    : { text: 'a tool whose request is off the screen', exact: false };
}

/** Moves to the top with `k`, then down with `j`. Goose ignores `y` and `n`, so typing `n` and Enter would allow. */
function pick(label: RegExp): KeyRule {
  return ({ options }, reread) => {
    const index = options.findIndex((option) => label.test(option.label));
    if (index < 0) return undefined;
    return [
      { keys: 'k'.repeat(options.length - 1) + 'j'.repeat(index) },
      { keys: ENTER, afterMs: 50, ready: (view) => isSelected(reread(view), label) },
    ];
  };
}

const call = {
  says: /^(?:Goose would like to call the above tool, do you allow|Do you allow this tool call)\?$/,
  allow: pick(/^Allow$/),
  deny: pick(/^Deny$/),
};

export const gooseScreen = tableAdapter({
  guardMs: 0,
  steadyMs: 50,
  panel,
  inputBox: { isShown: ({ screen }) => screen.bracketedPaste, isWorking: () => false },
  dialogs: [
    {
      name: 'command',
      kind: 'command',
      when: (view) => SHELL.test(toolCall(view)?.name ?? ''),
      subject: command,
      ...call,
    },
    { name: 'tool call', kind: 'mcp', subject: tool, ...call },
  ],
});
