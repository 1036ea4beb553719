import { DeliveryHistories, type DeliveryHistory } from '#domain/projections/delivery-histories';
import { conclude, type Conclusion, standingOf, wasEverUncertain } from '#domain/projections/forensics/conclusion';
import { positionInRecording } from '#domain/projections/views/recording-position';
import { timeline, type TimelineEntry } from '#domain/projections/timeline';
import type { Projection } from '#domain/projections/projection';
import { RecordingIndex } from '#domain/projections/recording-index';
import type { Envelope } from '#domain/run/model/envelope';
import type { Recording } from '#domain/run/model/events';
import { type Run, sessionOf } from '#domain/run/model/state';
import type { LedgerEntry } from '#domain/run/model/ledger';
import { type Archive, foldArchive } from './archive.js';
import { screensOf } from './screens.js';

const NEXT_EVENTS = 8;
/** The second screen is taken this long after the write or, if the ledger has no time for that, after its report. */
const SCREEN_AFTER_MS = 1000;

export interface Evidence extends Pick<DeliveryHistory, 'outcome' | 'finding' | 'resolution'> {
  readonly decision: Pick<DeliveryHistory, 'seq' | 'at' | 'decision' | 'subject' | 'by' | 'actor' | 'rule' | 'reason'>;
  readonly ledger: readonly LedgerEntry[];
  readonly screenBefore: string | null;
  readonly screenAfter: string | null;
  /** Why either screen is null. */
  readonly noScreens: string | null;
  readonly afterwards: readonly TimelineEntry[];
}

export interface Case extends Conclusion {
  readonly runId: string;
  readonly deliveryId: string;
  readonly promptId: string | null;
  readonly agentId: string;
  readonly evidence: Evidence;
}

/** Where a delivery falls in its agent's recording, and what followed it. */
interface Aftermath {
  readonly recording: Recording | null;
  readonly beforeMs: number;
  readonly afterwards: TimelineEntry[];
  lastReportAt: number;
}

/** Each delivery that was ever uncertain, or the one named, with its evidence and what that proves. */
export async function investigate(archive: Archive, deliveryId?: string): Promise<{ run: Run; cases: Case[] }> {
  const histories = new DeliveryHistories(
    deliveryId === undefined ? wasEverUncertain : (history) => history.deliveryId === deliveryId,
  );
  const run = await foldArchive(archive, [histories]);
  const { all } = histories;
  if (all.length === 0) return { run, cases: [] };

  // The run is read a second time, since the first reading only found out which deliveries matter.
  const [aftermaths, recordings] = [new Aftermaths(all), new RecordingIndex()];
  await foldArchive(archive, [aftermaths, recordings], ({ seq }) => seq > run.seq);
  const ledgers = new Map(all.map((history): [string, LedgerEntry[]] => [history.deliveryId, []]));
  for await (const entry of archive.ledger(deliveryId)) ledgers.get(entry.deliveryId)?.push(entry);

  const cases: Case[] = [];
  for (const history of all) {
    const { deliveryId: id, promptId, agentId, outcome, finding, resolution } = history;
    const { seq, at, decision, subject, by, actor, rule, reason } = history;
    const [aftermath, ledger = []] = [aftermaths.byDelivery.get(id), ledgers.get(id)];
    const evidence = {
      decision: { seq, at, decision, subject, by, actor, rule, reason },
      outcome,
      finding,
      resolution,
      ledger,
      ...(await screensAround(archive, aftermath, ledger, recordings)),
      afterwards: aftermath?.afterwards ?? [],
    };
    const conclusion = conclude(history, { ledger, ...standingOf(history, run) });
    cases.push({ runId: run.id, deliveryId: id, promptId, agentId, ...conclusion, evidence });
  }
  return { run, cases };
}

class Aftermaths implements Projection {
  readonly byDelivery = new Map<string, Aftermath>();
  private readonly wanted: ReadonlyMap<number, DeliveryHistory>;
  /** Those that still collect timeline entries, each with its agent's id. */
  private readonly collecting = new Map<Aftermath, string>();

  constructor(deliveries: readonly DeliveryHistory[]) {
    this.wanted = new Map(deliveries.map((delivery) => [delivery.seq, delivery]));
  }

  handle(event: Envelope, before: Run | undefined, after: Run): void {
    const { type, data } = event;
    const at = Date.parse(event.at);
    const isReport = type === 'DeliverySettled' || type === 'DeliveryReconciled';
    const reported = isReport && this.byDelivery.get(data.deliveryId);
    if (reported) reported.lastReportAt = at;

    const entry = this.collecting.size > 0 ? timeline.handle(event, before) : undefined;
    for (const [aftermath, agentId] of this.collecting) {
      if (entry && (entry.agentId ?? agentId) === agentId && aftermath.afterwards.push(entry) === NEXT_EVENTS)
        this.collecting.delete(aftermath);
    }
    const delivery = this.wanted.get(event.seq);
    const session = delivery && sessionOf(after, delivery.agentId);
    if (!delivery || !session) return;
    const beforeMs = positionInRecording(session, at);
    const aftermath = { recording: session.recording, beforeMs, afterwards: [], lastReportAt: at };
    this.byDelivery.set(delivery.deliveryId, aftermath);
    this.collecting.set(aftermath, delivery.agentId);
  }
}

async function screensAround(
  archive: Archive,
  aftermath: Aftermath | undefined,
  ledger: readonly LedgerEntry[],
  recordings: RecordingIndex,
) {
  const { recording = null, beforeMs = 0, lastReportAt = 0 } = aftermath ?? {};
  const lastAt = ledger.findLast(({ at }) => !Number.isNaN(at))?.at ?? lastReportAt;
  const afterMs = Math.max(beforeMs, lastAt - (recording?.startedAt ?? 0) + SCREEN_AFTER_MS);
  const [before, after] = await screensOf(archive, recordings.of(recording), [beforeMs, afterMs]);
  return { screenBefore: before?.text ?? null, screenAfter: after?.text ?? null, noScreens: after?.why ?? null };
}
