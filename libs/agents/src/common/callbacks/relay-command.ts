import type { Question } from '#domain/question';
import type { LaunchContext } from '../launch.js';
import { serveCallbacks } from './server.js';
import type { JsonObject } from '../json.js';
import { serveTurnCallbacks, type ReadTurn } from './turns.js';

/** For an agent whose hooks are commands: passes its input to our address, and our reply back. */
const relay = (url: string) => `
const request = require('node:http').request(${JSON.stringify(url)}, { method: 'POST' }, (reply) => {
  if (reply.statusCode === 200) reply.pipe(process.stdout);
  else process.exit(1);
});
request.on('error', () => process.exit(1));
process.stdin.pipe(request);
`;

const shellQuoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** A shell command that calls this hook. The address stays in a private file, out of every process's arguments. */
export async function relayCommand(context: LaunchContext, url: string): Promise<string> {
  const script = await context.privateFile('hook.cjs', relay(url));
  // The agent's options for Node are meant for its own programs.
  return `env -u NODE_OPTIONS ${shellQuoted(process.execPath)} ${shellQuoted(script)}`;
}

/** The command of the hooks that follow a task's turn. */
export async function turnCallbackCommand(context: LaunchContext, read: ReadTurn): Promise<string> {
  return `${await relayCommand(context, await serveTurnCallbacks(context, read))} || true`;
}

/** The command of a hook that only tells us what is asked. The answer is then given by key. */
export async function questionCallbackCommand(
  context: LaunchContext,
  read: (payload: JsonObject) => Question | undefined,
): Promise<string> {
  const url = await serveCallbacks(context, (call) => {
    const question = read(call.payload);
    if (question) context.listener.requested({ question, release: () => undefined });
    call.release();
  });
  // Some agents deny a tool whose hook has failed.
  return `${await relayCommand(context, url)} || true`;
}
