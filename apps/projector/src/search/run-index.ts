import type { IndexApi, StatisticsQuery } from '#contracts/messages/projector';
import type { IndexGaps, ListRunsQuery, SearchActionsQuery, UsageQuery } from '#contracts/messages/search';
import type { Clock } from '#domain/clock';
import { periodStart, statisticsOf } from '#domain/projections/run-statistics';
import type { JournalReader } from '#journal';
import type { Connection } from '#journal/sqlite/connection';
import type { Log } from '#platform/log';
import { DeadlineExceeded, withDeadline } from '#platform/retry';
import { systemClock } from '#platform/system';
import { VERSION } from '#platform/version';
import { actionsTable, eraseRemovedTerms, searchActions } from './actions-table.js';
import { IndexFile } from './index-file.js';
import { Indexer } from './indexer.js';
import { ALL_RUNS, gapsIn, rangeOf, type RunRange, runRows, RUNS_SCHEMA, searchRuns } from './runs-table.js';
import { figuresSince, statisticsTable } from './statistics-table.js';
import { Sweeper } from './sweeper.js';
import { searchUsage, usageTable } from './usage-table.js';

const TABLES = [actionsTable, statisticsTable, usageTable];
/** Another release may make other rows of the same events. */
const SCHEMA = [`-- Belay ${VERSION}\n`, RUNS_SCHEMA, ...TABLES.map(({ schema }) => schema)].join(';');
/** To list the runs of a store on a server takes requests for each, so that is not done for every query. */
const REMOTE_SWEEP_EVERY_MS = 5 * 60_000;

export interface IndexOptions {
  readonly file: string;
  readonly isRemote: boolean;
  /** After this long a query is answered from the runs read so far. By default it waits for them all. */
  readonly waitMs?: number;
}

/** Answers queries over all runs, from a SQLite file that it first brings up to date with the journal. */
export class RunIndex implements IndexApi {
  private readonly file: IndexFile;
  private readonly sweeper: Sweeper;
  private readonly indexer: Indexer;

  constructor(
    journal: JournalReader,
    private readonly options: IndexOptions,
    log: Log,
    private readonly clock: Clock = systemClock,
  ) {
    this.file = new IndexFile(options.file, SCHEMA, log);
    this.sweeper = new Sweeper(journal, this.file);
    this.indexer = new Indexer(journal, this.file, TABLES);
  }

  searchActions(query: SearchActionsQuery) {
    const isLaterPage = query.from !== undefined;
    return this.answer((db, gaps) => ({ ...searchActions(db, query), ...gaps }), { isLaterPage });
  }

  searchRuns(query: ListRunsQuery) {
    return this.answer((db, gaps) => ({ ...searchRuns(db, query), ...gaps }), { range: (db) => rangeOf(db, query) });
  }

  usage(query: UsageQuery) {
    return this.answer((db, gaps) => ({ ...searchUsage(db, query), ...gaps }));
  }

  statistics({ days }: StatisticsQuery) {
    const since = periodStart(this.clock.now(), days);
    return this.answer((db, gaps) => {
      const isComplete = gaps.unread + gaps.unreadable.length === 0;
      return { ...statisticsOf(figuresSince(db, since), since, isComplete), ...gaps };
    });
  }

  /** Does ahead of time what the next query would wait for. */
  catchUp(): Promise<void> {
    return this.file.retrying(() => this.list().then(() => this.read(() => ALL_RUNS)));
  }

  /** Leaves nothing in the file of the runs that the journal no longer has. */
  sweep(): Promise<void> {
    return this.file.retrying(() => this.sweeper.sweep().then(() => this.file.use(eraseRemovedTerms)));
  }

  close(): void {
    this.file.close();
  }

  private answer<Answer>(
    ask: (db: Connection, gaps: IndexGaps) => Answer,
    {
      range = () => ALL_RUNS,
      isLaterPage = false,
    }: { range?: (db: Connection) => RunRange; isLaterPage?: boolean } = {},
  ): Promise<Answer> {
    return this.file.retrying(async () => {
      const isListed = isLaterPage && this.file.use((db) => runRows(db, '1 LIMIT 1')).length > 0;
      const work = (isListed ? Promise.resolve() : this.list()).then(() => this.read(range));
      const { waitMs } = this.options;
      const isLate = await (waitMs === undefined ? work : withDeadline(work, waitMs)).catch((error: unknown) => {
        if (error instanceof DeadlineExceeded) return true;
        throw error;
      });
      return this.file.use((db) => {
        const { unread, unreadable } = gapsIn(db, range(db));
        // Once it has caught up, a run that another process has marked since is no more than a moment behind.
        return ask(db, { unread: isLate ? Math.max(1, unread) : 0, unreadable });
      });
    });
  }

  private async list(): Promise<void> {
    if (!this.options.isRemote) return this.sweeper.sweep();
    const now = this.clock.now();
    const sweptAt = this.file.use((db) => db.prepare<[], { at: number }>('SELECT at FROM sweep').get()?.at ?? 0);
    if (Math.abs(now - sweptAt) < REMOTE_SWEEP_EVERY_MS && (await this.sweeper.glance())) return;
    await this.sweeper.sweep();
    this.file.use((db) => db.prepare<[number]>('UPDATE sweep SET at = ?').run(now));
  }

  private async read(range: (db: Connection) => RunRange): Promise<void> {
    while (await this.indexer.readBatch(this.file.use(range)));
  }
}
