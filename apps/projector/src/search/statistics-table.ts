import { type RunFigures, RunStatistics } from '#domain/projections/run-statistics';
import type { Connection } from '#journal/sqlite/connection';
import type { IndexTable } from './index-table.js';

export const statisticsTable: IndexTable = {
  schema: `
    CREATE TABLE statistics (
      run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, last_at INTEGER NOT NULL, has_open INTEGER NOT NULL,
      figures TEXT NOT NULL
    )`,

  writer() {
    const statistics = new RunStatistics();
    let [seq, lastAt] = [0, 0];
    return {
      handle(event, before) {
        statistics.handle(event, before);
        [seq, lastAt] = [event.seq, Math.max(lastAt, Date.parse(event.at))];
      },
      save(db, run, savedSeq) {
        const { tallies, uncertain } = statistics;
        if (seq <= savedSeq || tallies.length + uncertain.length === 0) return;
        const row = [run, lastAt, Number(uncertain.some(({ open }) => open)), JSON.stringify({ tallies, uncertain })];
        db.prepare<typeof row>('INSERT OR REPLACE INTO statistics VALUES (?, ?, ?, ?)').run(...row);
      },
    };
  },
};

/** Of the runs that went on after `since`, and of any with a delivery that is still uncertain. */
export function figuresSince(db: Connection, since: number): RunFigures[] {
  return db
    .prepare<[number], { figures: string }>(
      'SELECT figures FROM statistics WHERE last_at >= ? OR has_open ORDER BY run',
    )
    .all(since)
    .map(({ figures }) => JSON.parse(figures) as RunFigures);
}
