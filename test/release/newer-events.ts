import { createHash } from 'node:crypto';

/** A run's events as a journal stores them, numbered and chained afresh. */
export function chained(runId, events) {
  let previous = '0'.repeat(64);
  return events.map((event, index) => {
    const body = JSON.stringify({ ...event, runId, seq: index + 1, hash: undefined });
    previous = createHash('sha256').update(`${previous}${body}`).digest('hex');
    return { seq: index + 1, body, hash: previous };
  });
}

export function exportOf(runId, events) {
  return [
    JSON.stringify({ format: 'belay-export', version: 1, runId, exportedAt: events[0].at }),
    ...chained(runId, events).map(({ body, hash }) => `${body.slice(0, -1)},"hash":"${hash}"}`),
    JSON.stringify({ end: { events: events.length } }),
    '',
  ].join('\n');
}

export function unknownEvent({ id, at }, v) {
  return { id, type: 'NotYetInvented', v, at, data: { agentId: 'agent' } };
}

/** The lowest `v` with which a build refuses an event of an unknown type. `first` is the first event of some run. */
export async function lowestRefusedVersion(user, first) {
  for (let v = 1; v <= 10; v++) {
    user.write('newer.jsonl', exportOf(first.runId, [first, unknownEvent(first, v)]));
    if ((await user.json('events', 'newer.jsonl')).error === 'journal_too_new') return v;
  }
  throw new Error('This build refuses no event of an unknown type.');
}

/**
 * Fills a journal with runs as a newer Belay might have left them, made from a release's stored `events`. Resolves to
 * their ids.
 */
export async function storeNewerRuns(journal, { ended, open, plan }, v) {
  const withUnknown = (events, at) => events.toSpliced(at, 0, unknownEvent(events[0], v));
  const runs = {
    live: { events: withUnknown(open, open.length) },
    plan: { events: withUnknown(plan, plan.length) },
    ended: { events: withUnknown(ended, -2), closes: true },
    raised: { events: ended.map((event) => ({ ...event, runId: 'raised00', v: 999 })), closes: true },
  };
  const at = new Date().toISOString();
  for (const { events, closes } of Object.values(runs)) {
    const { runId } = events[0];
    await journal.append(runId, {
      events: chained(
        runId,
        events.map((event) => ({ ...event, at })),
      ),
      closes,
    });
  }
  return Object.fromEntries(Object.entries(runs).map(([name, { events }]) => [name, events[0].runId]));
}
