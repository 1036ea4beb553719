import type { LaunchContext } from '../launch.js';
import { serveCallbacks } from './server.js';
import type { JsonObject } from '../json.js';

/** A turn's last message, or that the turn is not finished. */
export type TurnReport = { readonly message: string | undefined } | 'unfinished';

/** Undefined for a call that says nothing of the turn. */
export type ReadTurn = (payload: JsonObject) => TurnReport | undefined | Promise<TurnReport | undefined>;

/** The address for the hooks that follow a task's turn. Each is held until it is read, so they are heard in order. */
export function serveTurnCallbacks(context: LaunchContext, read: ReadTurn): Promise<string> {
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
  return serveCallbacks(context, (call) => {
    void hear(call.payload)
      .catch(() => listener.turnUnfinished())
      .finally(() => call.release());
  });
}
