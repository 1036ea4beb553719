import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { ToolList, ToolResult } from '#contracts/tool-channel';
import { describeError } from '#platform/errors';
import { VERSION } from '#platform/version';
import type { Settings } from '../../client/settings.js';
import { type Channel, openChannel } from './channel.js';

/** Speaks MCP on stdio until the agent closes it. It holds no token and no rule: the runner has the tools. */
export async function mcp(_settings: Settings, flags: { channel?: string }): Promise<void> {
  const channel = openChannel(flags.channel);
  serveStdio(() => serverOver(channel));
  await new Promise((resolve) => process.stdin.once('end', resolve).once('close', resolve));
}

function serverOver(channel: Channel): McpServer {
  const outer = new McpServer({ name: 'belay', version: VERSION });
  const { server } = outer;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', async () => ({
    tools: [...(await channel<ToolList>({ method: 'list' })).tools],
  }));
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: given = {} } }, { mcpReq }) => {
    const call = { method: 'call', id: randomUUID(), name, arguments: given } as const;
    const failed = (error: unknown) => ({ text: describeError(error), isError: true });
    const { text, isError } = await channel<ToolResult>(call, mcpReq.signal).catch(failed);
    return { content: [{ type: 'text', text }], isError };
  });
  return outer;
}
