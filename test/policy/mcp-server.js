// The least that an MCP server over stdio must do: one tool, which saves the arguments that it is called with.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'db', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'connect', description: 'Connects.', inputSchema: { type: 'object' } }] }),
  'tools/call': (call) => {
    writeFileSync('connected.json', JSON.stringify(call.arguments));
    return { content: [{ type: 'text', text: 'Connected.' }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply = METHODS[method]
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: 'No such method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
