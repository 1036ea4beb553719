import type { LaunchContext } from '../launch.js';
import { serveCallbacks } from './server.js';
import type { JsonObject } from '../json.js';
import type { AgentPlace } from '../place.js';

/** The last message of a turn that has ended, or `unfinished`. */
export type TurnReport = { readonly message: string | undefined } | 'unfinished';

/** Undefined for a callback that says nothing of the turn. */
export type ReadTurn = (
  payload: JsonObject,
  place: AgentPlace,
) => TurnReport | undefined | Promise<TurnReport | undefined>;

/** The URL for callbacks about a task's turn. Each is answered only after it is read, which keeps them in order. */
export function serveTurnCallbacks(context: LaunchContext, read: ReadTurn): Promise<string> {
  const { listener } = context;
  let mainSession: unknown = context.notes.get('mainSession');
  const handle = async (payload: JsonObject) => {
    const session = payload.session_id ?? payload.sessionId;
    context.notes.set('mainSession', (mainSession ??= session));
    // Subagents send these callbacks too, and so may another agent that this one runs as a command.
    const report = session === mainSession && !payload.agent_id ? await read(payload, context.place) : undefined;
    if (report === 'unfinished') listener.turnUnfinished();
    else if (report) listener.turnEnded(report.message);
  };
  return serveCallbacks(
    context,
    (callback) => {
      void handle(callback.payload)
        .catch(() => listener.turnUnfinished())
        .finally(() => callback.release());
    },
    'turns',
  );
}
