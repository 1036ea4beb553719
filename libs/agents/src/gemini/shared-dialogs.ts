import type { DialogRule, Panel } from '#terminal/reading/dialog-table';
import { digitOf, press, select } from '#terminal/reading/key-rules';
import { ESCAPE } from '#terminal/reading/keys';
import { flow } from '#terminal/reading/rows';
import { mcpName, nameIn, toolCallIn, type Subject } from '#terminal/reading/subject';

// Esc denies, because option 3 is not always No: it may open an editor, or allow for ever.
export const ANSWER_KEYS = { allow: digitOf(/^(?:Yes, allow|Allow) once$/), deny: press(ESCAPE) };

const MCP_QUESTION = /Allow execution of MCP tool "([^"]+)" from server "([^"]+)"\?$/;

/** The row that names the tool, without its place in the queue. */
export function heading({ body }: Panel): string {
  return (body.find((row) => row.startsWith('? ')) ?? '').replace(/ +←$| {2,}\d+ of \d+$/, '');
}

/** A file name with a line break continues in the next row, so that row must be blank or the top of a box. */
function headingIsOneRow({ body, whole }: Panel): boolean {
  return whole && /^(?:$|╭)/.test(body[body.findIndex((row) => row.startsWith('? ')) + 1] ?? '');
}

function written(panel: Panel): Subject {
  const path = /Writing to (.+)/.exec(heading(panel))?.[1] ?? '';
  return nameIn([path], headingIsOneRow(panel)) ?? { text: 'a file whose name is off the screen', exact: false };
}

/** The path is followed by a colon and a piece of the change, so a second colon leaves its end unknown. */
function edited(panel: Panel): Subject {
  const [path = '', ...change] = heading(panel)
    .replace(/^\? +\S+ */, '')
    .split(': ');
  const uncut = headingIsOneRow(panel) && change.length === 1 && !heading(panel).includes('…');
  return nameIn([path], uncut) ?? { text: 'a file whose name is off the screen', exact: false };
}

/** Never exact: the model's own prompt stands right above the list, and may imitate it. */
function urls({ body }: Panel): Subject {
  const listed = body.flatMap((row) => /^ *- (\S+)$/.exec(row)?.[1] ?? []);
  return { text: listed.join('\n') || (/https?:\S+/.exec(flow(body))?.[0] ?? flow(body)), exact: false };
}

function tool(panel: Panel): Subject | undefined {
  const [, name, server] = MCP_QUESTION.exec(flow(panel.body)) ?? [];
  const shownArguments = /[({]([^()]*: .*|".*)[)}]$/.exec(heading(panel))?.[1] ?? '';
  const pairs = shownArguments.replace(/"([\w.-]+)":/g, '$1: ').split(/, ?(?=[\w.-]+: )/);
  return name && server
    ? toolCallIn(mcpName(server, name), pairs, MCP_QUESTION.test(panel.body.at(-1) ?? ''))
    : undefined;
}

/** The dialogs that Qwen Code has kept from Gemini CLI, of which it is a fork. */
export const SHARED_DIALOGS: readonly DialogRule[] = [
  { name: 'write', kind: 'write', says: /^\? WriteFile .* Apply this change\?$/, subject: written, ...ANSWER_KEYS },
  { name: 'edit', kind: 'edit', says: /Apply this change\?$/, subject: edited, ...ANSWER_KEYS },
  { name: 'MCP call', kind: 'mcp', says: MCP_QUESTION, subject: tool, ...ANSWER_KEYS },
  {
    name: 'fetch',
    kind: 'fetch',
    says: /^(?:Action Required (?:\d+ of \d+ )?)?\? WebFetch .* Do you want to proceed\?$/,
    subject: urls,
    ...ANSWER_KEYS,
  },
  {
    name: 'folder trust',
    kind: 'trust',
    says: /^Do you trust (?:the files in )?this folder\?/,
    subject: ({ options }) =>
      nameIn([/^Trust folder \((.+)\)/.exec(options[0]?.label ?? '')?.[1] ?? 'this folder'], false),
    allow: select(/^Trust folder\b/),
  },
];
