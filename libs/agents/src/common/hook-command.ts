import type { Question } from '#domain/question';
import type { ChannelContext } from './channel.js';
import { serveHook } from './hook-server.js';
import type { JsonObject } from './json.js';
import { serveTurnHooks, type ReadTurn } from './turn-hooks.js';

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
export async function hookCommand(context: ChannelContext, url: string): Promise<string> {
  const script = await context.privateFile('hook.cjs', relay(url));
  // The agent's options for Node are meant for its own programs.
  return `env -u NODE_OPTIONS ${shellQuoted(process.execPath)} ${shellQuoted(script)}`;
}

/** The command of the hooks that follow a task's turn. */
export async function turnHook(context: ChannelContext, read: ReadTurn): Promise<string> {
  return `${await hookCommand(context, await serveTurnHooks(context, read))} || true`;
}

/** The command of a hook that only tells us what is asked. The answer is then given by key. */
export async function listeningHook(
  context: ChannelContext,
  read: (payload: JsonObject) => Question | undefined,
): Promise<string> {
  const url = await serveHook(context, (call) => {
    const question = read(call.payload);
    if (question) context.listener.requested({ question, release: () => undefined });
    call.release();
  });
  // Some agents deny a tool whose hook has failed.
  return `${await hookCommand(context, url)} || true`;
}
