import { BELAY_MAIN } from '#platform/belay-program';
import { serveCallbacks, type Callback } from './server.js';
import type { LaunchContext, ToolServer } from '../launch.js';

/** Opens the channel of `belay mcp`. Its address is in a private file, since anyone can read arguments. */
export async function serveTools(context: LaunchContext, handle: (callback: Callback) => void): Promise<ToolServer> {
  const file = await context.privateFile('tools.url', await serveCallbacks(context, handle, 'tools'));
  return {
    name: 'belay',
    command: process.execPath,
    args: [BELAY_MAIN, 'mcp', '--channel', file],
    channel: file,
    timeoutMs: 3_600_000,
  };
}
