import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { RUN_ID } from '#domain/ids';
import type { Envelope } from '#domain/run/envelope';
import { openHistory } from '../client/history.js';
import { describeEvent } from '../output/event-line.js';
import type { Settings } from '../settings.js';

const FOLLOW_POLL_MS = 100;

export async function printEvents(settings: Settings, run: string, from: number, follow: boolean): Promise<void> {
  const history = await openHistory(settings);
  // A whole id skips the fold, so that the events of a damaged run can still be looked at.
  const runId = RUN_ID.test(run) ? run : (await history.status({ run })).runId;
  const format = (event: Envelope) => (settings.json ? JSON.stringify(event) : describeEvent(event));
  for (let next = from; ;) {
    const { events, complete } = await history.events({ runId, from: next });
    const text = events.map((event) => `${format(event)}\n`).join('');
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
    next = (events.at(-1)?.seq ?? next - 1) + 1;
    if (complete || (events.length === 0 && !follow)) return;
    if (events.length === 0) await sleep(FOLLOW_POLL_MS);
  }
}
