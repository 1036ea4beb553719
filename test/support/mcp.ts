import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/** The MCP servers that Belay gave to a running Claude Code, or to `fakeClaude`. */
export function serversOf({ pid }) {
  const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
  const file = words.find((word) => word.startsWith('--mcp-config='))?.replace('--mcp-config=', '');
  return file ? JSON.parse(readFileSync(file, 'utf8')).mcpServers : {};
}

/** Starts an unconfined agent's `belay mcp` as the agent would, and talks to it with the official client. Close it. */
export async function connectAs(agent) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ ...serversOf(agent).belay, env: { HOME: '/nonexistent' } }));
  return {
    list: async () => (await client.listTools()).tools,
    async call(name, input = {}, options = undefined) {
      const { content, isError } = await client.callTool({ name, arguments: input }, options);
      return { text: content[0].text, isError };
    },
    close: () => client.close(),
  };
}
