import type { ActionResult } from '#domain/run/model/action';
import { parseJson } from '#platform/errors';
import { exitedWith, NOT_RUN } from '../common/calls.js';
import { objectIn, parseObject, textIn, type JsonObject } from '../common/json.js';

const REFUSED_MCP_CALL = /^user (?:rejected|cancelled) MCP tool call/;
const WRITE_STDIN = /\bwrite_stdin\s*\(/;
const CHARS = /\bchars["']?\s*:\s*("(?:[^"\\]|\\.)*"|''|)/;

/** How a call ended, by an `item_completed` record of the rollout, which is Codex's transcript. */
export function resultOf({ type, status, exit_code: code, process_id: process, error }: JsonObject): ActionResult {
  if (status === 'declined' || REFUSED_MCP_CALL.test(textIn(objectIn(error).message) ?? '')) return NOT_RUN;
  // A command that Codex has killed has the code -1.
  if (typeof code === 'number' && code >= 0) return exitedWith(code);
  if (type === 'CommandExecution' && status === 'failed' && code === undefined && !process) return NOT_RUN;
  return {
    outcome: status === 'failed' ? 'failed' : status === 'completed' ? 'succeeded' : 'finished',
    exitCode: null,
  };
}

/**
 * The texts that a model's reply sends to running programs, for which Codex calls no hook. Most models call tools from
 * JavaScript, of which only the source is kept, so a text that is not written out plainly is null.
 */
export function textsSentBy({ type, name, input, arguments: json }: JsonObject): (string | null)[] {
  if (type === 'function_call' && name === 'write_stdin')
    return [textIn(parseObject(textIn(json) ?? '')?.chars) ?? []].flat();
  if (type !== 'custom_tool_call' || name !== 'exec') return [];
  const [, ...calls] = (textIn(input) ?? '').split(WRITE_STDIN);
  return calls.flatMap((call) => {
    const literal = CHARS.exec(call)?.[1];
    // With no text, the call only polls for output.
    if (literal === undefined) return /\bchars\b/.test(call) ? [null] : [];
    return literal === '""' || literal === "''" ? [] : [textIn(parseJson(literal)) ?? null];
  });
}
