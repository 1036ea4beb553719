import type { ChannelContext } from './channel.js';
import { serveHook } from './hook-server.js';
import type { JsonObject } from './json.js';

/** A turn's last message, or that the turn is not finished. */
export type TurnWord = { readonly message: string | undefined } | 'unfinished';

/** Undefined for a call that says nothing of the turn. */
export type ReadTurn = (payload: JsonObject) => TurnWord | undefined | Promise<TurnWord | undefined>;

/** The address for the hooks that follow a task's turn. Each is held until it is read, so they are heard in order. */
export function serveTurnHooks(context: ChannelContext, read: ReadTurn): Promise<string> {
  const { listener } = context;
  let first: unknown;
  const hear = async (payload: JsonObject) => {
    const session = payload.session_id ?? payload.sessionId;
    first ??= session;
    // Subagents call the same hooks, and so may an agent that this one runs as a command.
    const word = session === first && !payload.agent_id ? await read(payload) : undefined;
    if (word === 'unfinished') listener.turnUnfinished();
    else if (word) listener.turnEnded(word.message);
  };
  return serveHook(context, (call) => {
    void hear(call.payload)
      .catch(() => listener.turnUnfinished())
      .finally(() => call.release());
  });
}
