// An agent that speaks ACP and plays a script, for what the real ones cannot be made to do. Its argument is the script,
// as JSON. It appends each message that it receives to `received.jsonl`.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { replies = {}, atStart = [], turns = [] } = JSON.parse(process.argv[2]);
const sessionId = 'one';
const waiting = new Map();
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

/** A step is an update, a list of requests that are made at once, an exit, or the turn's own reply. */
async function play(steps) {
  for (const step of steps) {
    if ('exit' in step) process.exit(step.exit);
    if (step.reply) return step.reply;
    if (Array.isArray(step)) await Promise.all(step.map(ask));
    else send({ method: 'session/update', params: { sessionId, update: step } });
  }
  return { result: { stopReason: 'end_turn' } };
}

function ask(params) {
  const id = params.toolCall.toolCallId;
  send({ id, method: 'session/request_permission', params: { sessionId, ...params } });
  return new Promise((resolve) => waiting.set(id, resolve));
}

const RESULTS = { initialize: { protocolVersion: 1 }, 'session/new': { sessionId } };

createInterface({ input: process.stdin }).on('line', async (line) => {
  appendFileSync('received.jsonl', `${line}\n`);
  const { id, method } = JSON.parse(line);
  if (method === undefined) return waiting.get(id)();
  if (method === 'session/new') await play(atStart);
  if (method === 'session/prompt') send({ id, ...(await play(turns.shift() ?? [])) });
  else if (id !== undefined) send({ id, ...(replies[method] ?? { result: RESULTS[method] ?? {} }) });
});
