import type { Question } from '#domain/question';
import type { LaunchContext } from '../launch.js';
import { serveCallbacks } from './server.js';
import type { JsonObject } from '../json.js';
import { serveTurnCallbacks, type ReadTurn } from './turns.js';

/** A script for an agent whose hooks are commands. It posts its input to the URL, and prints the reply. */
const relay = (url: string) => `
const request = require('node:http').request(${JSON.stringify(url)}, { method: 'POST' }, (reply) => {
  if (reply.statusCode === 200) reply.pipe(process.stdout);
  else process.exit(1);
});
request.on('error', () => process.exit(1));
process.stdin.pipe(request);
`;

const shellQuoted = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** A shell command that relays a callback to the URL, which is in a private file since anyone can read arguments. */
export async function relayCommand(context: LaunchContext, url: string): Promise<string> {
  const script = await context.privateFile('callback.cjs', relay(url));
  // NODE_OPTIONS in the agent's environment is meant for the user's programs, and could break this one.
  return `env -u NODE_OPTIONS ${shellQuoted(process.execPath)} ${shellQuoted(script)}`;
}

/** A shell command for the agent's hooks that report the start and the end of a task's turn. */
export async function turnCallbackCommand(context: LaunchContext, read: ReadTurn): Promise<string> {
  return `${await relayCommand(context, await serveTurnCallbacks(context, read))} || true`;
}

/** A shell command for a hook that reports a request and cannot answer it, so the answer is typed into the dialog. */
export async function questionCallbackCommand(
  context: LaunchContext,
  read: (payload: JsonObject) => Question | undefined,
): Promise<string> {
  const url = await serveCallbacks(context, (callback) => {
    const question = read(callback.payload);
    if (question) context.listener.requested({ question, release: () => undefined });
    callback.release();
  });
  // Some agents deny a tool whose hook has failed.
  return `${await relayCommand(context, url)} || true`;
}
