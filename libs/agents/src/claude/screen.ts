import { tableAdapter, type Panel } from '#terminal/reading/dialog-table';
import { digitOf, press, select } from '#terminal/reading/key-rules';
import { ESCAPE } from '#terminal/reading/keys';
import { markedMenu, numberedMenu } from '#terminal/reading/menu';
import { flow, isRule, ruledInputBox, trimBlank, type Rows } from '#terminal/reading/rows';
import { nameIn, subjectIn, toolCallIn, type Subject } from '#terminal/reading/subject';
import type { View } from '#terminal/screen/view';
import { answeredBy } from '../common/dialogs.js';
import { modelsQuestion } from './question.js';

const DASHES = /^╌{8,}$/;
const GUTTER = /^ │(?: |$)/;
const DISABLED = /Send or clear your message|You can answer in a moment/;

/** -1 if there is no live input box. Claude can leave an old one above a dialog, whose border seems to close it. */
function inputBoxTop(rows: Rows): number {
  const below = rows.slice(rows.findLastIndex(isRule));
  return below.some((row) => DASHES.test(row)) || /esc to cancel$/i.test(flow(below)) ? -1 : ruledInputBox(rows);
}

function panel({ rows }: View): Panel | undefined {
  const box = inputBoxTop(rows);
  const above = box < 0 ? rows : rows.slice(0, box);
  const top = above.findLastIndex(isRule);
  const region = above.slice(top + 1);
  if (top < 0 && !region.some((row) => DASHES.test(row))) return undefined;
  const end = region.findLastIndex((row) => DASHES.test(row)) + 1;
  const menu = numberedMenu(region.slice(end)) ?? markedMenu(region.slice(end));
  if (!menu) return undefined;
  const footer = flow(menu.below);
  const disabled = DISABLED.test(footer);
  if (!disabled && (box >= 0 || !/esc to cancel/i.test(footer))) return undefined;
  return {
    body: trimBlank([...region.slice(0, end), ...menu.above]),
    whole: top >= 0 && !/↑ \d+ more/.test(footer),
    options: menu.options,
    // While the input box holds a draft, digits go into the draft.
    ...(disabled && { takes: ['deny'] }),
  };
}

/** The rows between the dashed rules. The line above them is written by the model, so it is not trusted. */
function quoted({ body }: Panel): Rows {
  const end = body.findLastIndex((row) => DASHES.test(row));
  const rows = body.slice(0, Math.max(end, 0));
  return rows.slice(rows.findLastIndex((row) => DASHES.test(row)) + 1);
}

function command(panel: Panel): Subject | undefined {
  const rows = quoted(panel);
  const wrapped = rows.some((row) => GUTTER.test(row));
  return subjectIn(
    rows.map((row) => row.slice(GUTTER.test(row) ? 3 : 1)),
    panel.whole && !wrapped,
  );
}

/** A relative path is not exact, because the screen does not say which folder Claude is in. */
function file(panel: Panel): Subject | undefined {
  const end = panel.body.findIndex((row) => DASHES.test(row));
  if (!panel.whole || end < 0) {
    return nameIn([/(?:create|overwrite|edit to) (.+)\?$/.exec(flow(panel.body.slice(-4)))?.[1] ?? ''], false);
  }
  const rows = trimBlank(panel.body.slice(1, end));
  return nameIn(rows, rows[0]?.startsWith(' /') ?? false);
}

function fileRead(panel: Panel): Subject | undefined {
  const rows = quoted(panel);
  const path = /^Read\((.+)\)$/.exec(rows.map((row) => row.replace(GUTTER, '').trim()).join(''))?.[1] ?? flow(rows);
  return nameIn([path], rows.length === 1 && /^\/[^·]*$/.test(path));
}

function url(panel: Panel): Subject | undefined {
  const rows = quoted(panel);
  const end = rows.findIndex((row) => /^[ │]*prompt:/.test(row));
  const address = rows.slice(0, end < 0 ? undefined : end).map((row) => row.replace(/^[ │]*(?:url: ?)?/, ''));
  return nameIn(address, panel.whole && end === 1);
}

/** The dialog shows the tool's title, not its name. */
function tool(panel: Panel): Subject | undefined {
  const title = /^Tool use (.+?)(?: Tool:)? \(MCP\)/.exec(flow(panel.body))?.[1];
  return title === undefined ? undefined : toolCallIn(title, quoted(panel), false);
}

/** A call that is taller than the screen loses its heading, but the tool's title also stands under its arguments. */
function tallTool(panel: Panel): Subject | undefined {
  const below = panel.body.slice(panel.body.findLastIndex((row) => DASHES.test(row)) + 1);
  const title = /^About the (.+?) Tool:/.exec(flow(below))?.[1];
  return title === undefined ? undefined : toolCallIn(title, [], false);
}

// Esc denies, because the digit of No varies, and in another dialog the same digit turns prompts off.
const ANSWER_KEYS = { allow: digitOf(/^Yes$/), deny: press(ESCAPE) };

export const claudeScreen = tableAdapter({
  guardMs: 300,
  steadyMs: 40,
  panel,
  modelsQuestion,
  inputBox: {
    isShown: ({ rows }) => inputBoxTop(rows) >= 0,
    isWorking: ({ rows, screen }) => /^[◐◑]/.test(screen.title) || flow(rows.slice(-2)).includes('esc to interrupt'),
  },
  dialogs: [
    { name: 'question', kind: 'question', says: /^Ask\b/ },
    ...answeredBy(ANSWER_KEYS, [
      { name: 'command', kind: 'command', says: /^Bash command .* Do you want to proceed\?$/, subject: command },
      { name: 'read', kind: 'read', says: /^Read file .* Do you want to proceed\?$/, subject: fileRead },
      { name: 'MCP call', kind: 'mcp', says: /^Tool use [^╌]* \(MCP\).* Do you want to proceed\?$/, subject: tool },
      {
        name: 'other tool',
        kind: 'other',
        says: /^Tool use .*╌ .*Do you want to proceed\?$/,
        subject: (shown) => subjectIn([flow(quoted(shown))], false),
      },
      { name: 'fetch', kind: 'fetch', says: /^Fetch .* allow Claude to fetch this content\?$/, subject: url },
      {
        name: 'tall MCP call',
        kind: 'mcp',
        says: /╌ About the [^╌]+ Tool: [^╌]*Do you want to proceed\?$/,
        subject: tallTool,
      },
      {
        name: 'tall command',
        kind: 'command',
        says: /^(?:│|╌|Run shell).*╌ [^╌]*Do you want to proceed\?$/,
        subject: command,
      },
      { name: 'edit', kind: 'edit', says: /╌ Do you want to make this edit to [^╌]+\?$/, subject: file },
      { name: 'write', kind: 'write', says: /╌ Do you want to (?:create|overwrite) [^╌]+\?$/, subject: file },
    ]),
    {
      name: 'folder trust',
      kind: 'trust',
      says: /^Trust this (?:folder|repository)\?/,
      subject: ({ body }) => nameIn(trimBlank(body.slice(1)).slice(0, 1), false),
      allow: select(/^Yes, I trust/),
      deny: select(/^No, exit/),
    },
    {
      name: 'Use the API key from the environment?',
      kind: 'credential',
      says: /Do you want to use this API key\?$/,
      allow: select(/^Yes$/),
      deny: select(/^No\b/),
    },
  ],
});
