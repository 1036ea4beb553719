import { DeliveryHistories, type DeliveryHistory } from '#domain/projections/delivery-histories';
import { conclude, type Conclusion, wasEverUncertain } from '#domain/projections/forensics/conclusion';
import { positionInRecording } from '#domain/projections/views/recording-position';
import { type TimelineEntry, timelineEntry } from '#domain/projections/timeline';
import type { Recording } from '#domain/run/model/events';
import { isFrozen, type Run, sessionOf } from '#domain/run/model/state';
import type { LedgerEntry } from '#domain/run/model/ledger';
import { type Archive, foldArchive, type Visit } from './archive.js';
import { RecordingIndex } from '#domain/projections/recording-index';
import { screensOf } from './screens.js';

const NEXT_EVENTS = 8;
/** How long after the write, or after the news of it, the second screen is taken. */
const SCREEN_AFTER_MS = 1000;

export interface Evidence {
  readonly decision: Pick<DeliveryHistory, 'seq' | 'at' | 'decision' | 'subject' | 'by' | 'actor' | 'rule' | 'reason'>;
  readonly outcome: DeliveryHistory['outcome'];
  readonly finding: DeliveryHistory['finding'];
  readonly resolution: DeliveryHistory['resolution'];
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

interface Scene {
  readonly recording: Recording | null;
  readonly beforeMs: number;
  readonly afterwards: TimelineEntry[];
  lastNewsAt: number;
}

/** Each delivery that was ever uncertain, or the one named, with its evidence and what that proves. */
export async function investigate(archive: Archive, deliveryId?: string): Promise<{ run: Run; cases: Case[] }> {
  const stories = new DeliveryHistories(
    deliveryId === undefined ? wasEverUncertain : (story) => story.deliveryId === deliveryId,
  );
  const run = await foldArchive(archive, (event, _before, after) => stories.take(event, after));
  const { all } = stories;
  if (all.length === 0) return { run, cases: [] };

  const { scenes, recordings } = await scenesOf(archive, all, run.seq);
  const ledgers = new Map(all.map((story): [string, LedgerEntry[]] => [story.deliveryId, []]));
  for await (const entry of archive.ledger(deliveryId)) ledgers.get(entry.deliveryId)?.push(entry);

  const cases: Case[] = [];
  for (const story of all) {
    const { promptId, agentId, seq, at, decision, subject, by, actor, rule, reason, outcome, finding, resolution } =
      story;
    const [scene, ledger = []] = [scenes.get(story.deliveryId), ledgers.get(story.deliveryId)];
    const session = sessionOf(run, agentId);
    const freezes =
      session !== undefined &&
      isFrozen(session) &&
      session.uncertainDeliveries.some(({ delivery }) => delivery.id === story.deliveryId);
    const evidence = {
      decision: { seq, at, decision, subject, by, actor, rule, reason },
      outcome,
      finding,
      resolution,
      ledger,
      ...(await screensAround(archive, scene, ledger, recordings)),
      afterwards: scene?.afterwards ?? [],
    };
    cases.push({
      runId: run.id,
      deliveryId: story.deliveryId,
      promptId,
      agentId,
      ...conclude(story, { ledger, freezes }),
      evidence,
    });
  }
  return { run, cases };
}

/** A second reading, now that it is known which deliveries matter. */
async function scenesOf(archive: Archive, stories: readonly DeliveryHistory[], lastSeq: number) {
  const bySeq = new Map(stories.map((story) => [story.seq, story]));
  const scenes = new Map<string, Scene>();
  const recordings = new RecordingIndex();
  const following = new Map<Scene, string>();
  const visit: Visit = (event, before, after) => {
    const { type, data } = event;
    const at = Date.parse(event.at);
    recordings.take(event);
    const news = (type === 'DeliverySettled' || type === 'DeliveryReconciled') && scenes.get(data.deliveryId);
    if (news) news.lastNewsAt = at;

    const entry = following.size > 0 ? timelineEntry(event, before) : undefined;
    for (const [scene, agentId] of entry ? following : []) {
      if (entry && (entry.agentId ?? agentId) === agentId && scene.afterwards.push(entry) === NEXT_EVENTS)
        following.delete(scene);
    }
    const story = bySeq.get(event.seq);
    const session = story && sessionOf(after, story.agentId);
    if (!story || !session) return;
    const scene = {
      recording: session.recording,
      beforeMs: positionInRecording(session, at),
      afterwards: [],
      lastNewsAt: at,
    };
    scenes.set(story.deliveryId, scene);
    following.set(scene, story.agentId);
  };
  await foldArchive(archive, visit, ({ seq }) => seq > lastSeq);
  return { scenes, recordings };
}

async function screensAround(
  archive: Archive,
  scene: Scene | undefined,
  ledger: readonly LedgerEntry[],
  recordings: RecordingIndex,
) {
  const { recording = null, beforeMs = 0, lastNewsAt = 0 } = scene ?? {};
  const lastAt = ledger.findLast(({ at }) => !Number.isNaN(at))?.at ?? lastNewsAt;
  const afterMs = Math.max(beforeMs, lastAt - (recording?.startedAt ?? 0) + SCREEN_AFTER_MS);
  const [before, after] = await screensOf(archive, recordings.of(recording), [beforeMs, afterMs]);
  return { screenBefore: before?.text ?? null, screenAfter: after?.text ?? null, noScreens: after?.why ?? null };
}
