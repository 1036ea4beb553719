import { readFileSync } from 'node:fs';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { ToolRequest } from '#contracts/tool-channel';
import { describeError, ignoringErrors } from '#platform/errors';
import { Failure } from '#platform/failure';

const ADDRESS = /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]+$/;

export type Channel = <Reply>(message: ToolRequest, signal?: AbortSignal) => Promise<Reply>;

/** The way to the runner that launched this agent. */
export function openChannel(file: string | undefined): Channel {
  if (file === undefined)
    throw new Failure(
      'usage',
      '`belay mcp` works only for an agent that Belay has launched, which starts it by itself. Set `mcp.plans` or `mcp.notes` in your config, and start the agent with `belay run`.',
    );
  const url = ignoringErrors(() => readFileSync(file, 'utf8')) ?? '';
  if (!ADDRESS.test(url))
    throw new Failure('usage', `${file} is not the channel of a running agent. Belay makes a new one at each launch.`);
  return async <Reply>(message: ToolRequest, signal?: AbortSignal) => {
    try {
      // An agent of its own takes no proxy from the environment.
      const sent = request(url, { method: 'POST', agent: false, signal }).end(JSON.stringify(message));
      const [response] = (await once(sent, 'response')) as [IncomingMessage];
      if (response.statusCode !== 200) throw new Error(`status ${response.statusCode ?? 0}`);
      return (await json(response)) as Reply;
    } catch (cause) {
      throw new Error(`Belay did not answer (${describeError(cause)}), so the outcome is not known.`, { cause });
    }
  };
}
