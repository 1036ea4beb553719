import type { FoundActions, IndexGaps, SearchActionsQuery } from '#contracts/messages/search';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Actions } from '#domain/projections/actions';
import { type ActionView, isListed } from '#domain/projections/views/action-view';
import type { Connection } from '#journal/sqlite/connection';
import { termQuery, termsOf } from './action-terms.js';
import type { IndexTable } from './index-table.js';

/** An action's id is its second and a count within that, so that the terms' own order is that of time. */
const IDS_PER_SECOND = 2 ** 18;
const LAST_SECOND = 2 ** 34;

const secondOf = (ms: number) => Math.min(Math.max(0, Math.floor(ms / 1000)), LAST_SECOND);
const firstId = (second: number) => BigInt(second * IDS_PER_SECOND);

export const actionsTable: IndexTable = {
  schema: `
    CREATE TABLE actions (
      id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, seq INTEGER NOT NULL,
      view TEXT NOT NULL, UNIQUE (run, seq)
    );
    CREATE VIRTUAL TABLE action_terms USING fts5(terms, content='', contentless_delete=1, detail=none, tokenize=ascii);
    CREATE TRIGGER action_removed AFTER DELETE ON actions BEGIN DELETE FROM action_terms WHERE rowid = old.id; END`,

  writer() {
    const actions = new Actions();
    return {
      handle: (event, before, after) => actions.handle(event, before, after),
      save(db, run, savedSeq) {
        const changed = actions.changedFrom(savedSeq + 1).sort((one, other) => one.seq - other.seq);
        // The terms go in last and in order, since FTS5 writes out its buffer at anything else.
        const stored = changed.map((action) => ({ action, id: store(db, run, action) }));
        const addTerms = db.prepare<[bigint, string]>(
          'INSERT OR REPLACE INTO action_terms (rowid, terms) VALUES (?, ?)',
        );
        for (const { action, id } of stored) addTerms.run(id, termsOf(action));
        actions.takeOld();
      },
    };
  },
};

function store(db: Connection, run: number, action: ActionView): bigint {
  const second = secondOf(Date.parse(action.at));
  const row = db
    .prepare<[object], { id: number }>(
      `INSERT INTO actions (id, run, seq, view)
       VALUES (coalesce((SELECT max(id) + 1 FROM actions WHERE id >= @first AND id < @end), @first), @run, @seq, @view)
       ON CONFLICT (run, seq) DO UPDATE SET view = excluded.view RETURNING id`,
    )
    .get({ first: firstId(second), end: firstId(second + 1), run, seq: action.seq, view: JSON.stringify(action) });
  return BigInt(row?.id ?? 0);
}

/** A removed action's terms are only marked as gone, and its text could be pieced together from them. */
export function eraseRemovedTerms(db: Connection): void {
  db.exec(`INSERT INTO action_terms (action_terms) VALUES ('optimize')`);
}

/** Where an action stands among all. It is the same in every index of a journal, and sorts as text. */
function positionOf({ at, runId, seq }: ActionView): string {
  return `${`${Date.parse(at)}`.padStart(13, '0')}-${runId}-${`${seq}`.padStart(9, '0')}`;
}

export function searchActions(db: Connection, query: SearchActionsQuery): Omit<FoundActions, keyof IndexGaps> {
  const { from, limit } = query;
  const isNewestFirst = query.order !== 'oldest';
  const precedes = (one: string, other: string) => (isNewestFirst ? one > other : one < other);
  const [since, until] = [Date.parse(query.since ?? '') || 0, query.until ? Date.parse(query.until) : Infinity];
  const filter = { ...query, since, until };
  const fromMs = from === undefined ? undefined : parseInt(from, 10);
  const first = firstId(secondOf(isNewestFirst ? since : (fromMs ?? since)));
  const end = firstId(secondOf(isNewestFirst ? (fromMs ?? until) : until) + 1);

  const terms = termQuery(filter);
  const [source, id] = terms
    ? ['action_terms(?) AS found CROSS JOIN actions ON id = found.rowid', 'found.rowid']
    : ['actions', 'id'];
  const candidates = db.prepare<unknown[], [number, string]>(
    `SELECT id, view FROM ${source} WHERE ${id} >= ? AND ${id} < ? ORDER BY ${id} ${isNewestFirst ? 'DESC' : ''}`,
    { arrays: true },
  );
  const hits: { action: ActionView; position: string; bytes: number }[] = [];
  let lastSecond;
  for (const [actionId, view] of candidates.iterate(...(terms ? [terms] : []), first, end)) {
    // Within a second the ids are in no order, so each second is read whole.
    const second = Math.floor(actionId / IDS_PER_SECOND);
    if (hits.length > limit && second !== lastSecond) break;
    lastSecond = second;
    const action = JSON.parse(view) as ActionView;
    const position = positionOf(action);
    if ((from === undefined || precedes(from, position)) && isListed(action, filter))
      hits.push({ action, position, bytes: Buffer.byteLength(view) });
  }

  let total = 0;
  const page = hits
    .sort((one, other) => (precedes(one.position, other.position) ? -1 : 1))
    .filter(({ bytes }, index) => index < limit && ((total += bytes) <= REQUEST_BYTES_MAX || index === 0));
  return {
    actions: page.map(({ action }) => action),
    next: page.length < hits.length ? (page.at(-1)?.position ?? null) : null,
  };
}
