import type { ToolCall } from '#domain/question';
import { trimBlank, type Rows } from './rows.js';

/** What a dialog asks about, such as a command, a path or a tool's name. */
export interface Subject {
  readonly text: string;
  /** The screen proves that the text is complete and right, character for character. */
  readonly exact: boolean;
  readonly toolCall?: ToolCall;
}

/** The marks that agents draw where they have cut text, and characters that are invisible or look like others. */
const NOT_LITERAL =
  /[…\u{fffd}\p{C}\p{DI}\p{Zl}\p{Zp}\u2400-\u2426]|(?! )\p{Zs}|\.\.\..*\b(?:more|hidden|truncated)\b|<U\+[\dA-F]{4,}>|\\u00[01][\da-f]/u;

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

/** The name of an MCP tool, spelt the same for every agent, so that one policy rule serves them all. */
export function mcpName(server: string, tool: string): string {
  return `mcp__${server}__${tool}`;
}
