import { serveCallbacks } from '../callbacks/server.js';
import { listIn, objectIn, type JsonObject } from '../json.js';
import type { LaunchContext } from '../launch.js';
import type { Spent } from '../usage-listener.js';
import type { Telemetry } from './usage-files.js';

export interface TelemetryEndpoint extends Telemetry {
  readonly url: string;
  /** How long the agent should gather records before it sends them, in milliseconds. */
  readonly delay: string;
}

/** Receives an agent's OpenTelemetry logs as JSON. `read` gets each record's attributes, and nothing else is kept. */
export async function serveTelemetry(
  context: LaunchContext,
  read: (attributes: JsonObject) => readonly Spent[],
): Promise<TelemetryEndpoint> {
  let state = context.notes.get<'awaited' | 'heard' | 'abandoned'>('telemetry') ?? 'awaited';
  const url = await serveCallbacks(
    context,
    (callback) => {
      callback.release();
      const records = within(within(within([callback.payload], 'resourceLogs'), 'scopeLogs'), 'logRecords');
      if (state === 'abandoned' || records.length === 0) return;
      context.notes.set('telemetry', (state = 'heard'));
      context.usage.spent(records.map(attributesOf).flatMap(read));
    },
    'telemetry',
  );
  const abandon = () => {
    if (state === 'awaited') context.notes.set('telemetry', (state = 'abandoned'));
    return state === 'abandoned';
  };
  return { url, delay: context.limited ? '1' : '300', abandon };
}

const within = (parents: readonly JsonObject[], key: string) =>
  parents.flatMap((parent) => listIn(parent[key]).map(objectIn));

function attributesOf(record: JsonObject): JsonObject {
  return Object.fromEntries(
    within([record], 'attributes').map(({ key, value }) => [String(key), Object.values(objectIn(value))[0]]),
  );
}
