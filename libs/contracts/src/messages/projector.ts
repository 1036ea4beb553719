import { IsArray, IsInt, IsNumber, IsString, Max, Min } from 'class-validator';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import type { ActionView } from '#domain/projections/views/action-view';
import type { PlanView } from '#domain/projections/views/plan-view';
import type { RunListing } from '#domain/projections/views/run-listing';
import type { Envelope } from '#domain/run/model/envelope';
import type { Statistics } from '#domain/projections/views/statistics';
import type { AgentView, PromptView, RunSnapshot, RunView } from '#domain/projections/views/views';
import type { StoredEvent, StreamHead } from '#journal';
import type { FoundActions, FoundRuns, FoundUsage, ListRunsQuery, SearchActionsQuery, UsageQuery } from './search.js';
import type { Service } from './service.js';
import { OfRun } from './common.js';

/** Statistics have an entry for each hour, and this many days of them fit in one NATS message. */
export const STATISTICS_DAYS_MAX = 90;

export class RunsQuery {
  @IsInt() @Min(1) @Max(PAGE_ITEMS_MAX) readonly limit!: number;
}

export class RunQuery {
  /** An id, a unique prefix or `last`. */
  @IsString() readonly run!: string;
}

export class PageQuery {
  @IsInt() @Min(0) readonly from!: number;
}

export class EventsQuery extends OfRun {
  @IsInt() @Min(1) readonly from!: number;
}

export class PromptQuery {
  @IsString() readonly id!: string;
}

export class StatisticsQuery {
  @IsInt() @Min(1) @Max(STATISTICS_DAYS_MAX) readonly days!: number;
}

/** A reply must fit in one message, so a long list comes in pages. */
export interface Page<Item> {
  readonly items: readonly Item[];
  /** The `from` of the next page, or null after the last. */
  readonly next: number | null;
}

export interface EventsPage {
  readonly events: readonly Envelope[];
  /** The run has ended and this page reaches the end of its journal. */
  readonly complete: boolean;
}

export interface ActionsPage {
  /** Each that an event from `from` on has changed, as it now stands, in the order of `lastSeq`. */
  readonly actions: readonly ActionView[];
  /** The `from` that brings the next page, or later changes. */
  readonly next: number;
  /** The next page can be had at once. */
  readonly more: boolean;
}

export interface RunStatus extends Omit<RunSnapshot, 'pending'>, Pick<RunListing, 'outcome' | 'outcomeInWords'> {}

/** What the index answers: queries over all the journal's runs, whichever server had them. */
export interface IndexApi {
  searchActions(query: SearchActionsQuery): Promise<FoundActions>;
  searchRuns(query: ListRunsQuery): Promise<FoundRuns>;
  usage(query: UsageQuery): Promise<FoundUsage>;
  statistics(query: StatisticsQuery): Promise<Statistics>;
}

export interface ProjectorApi extends IndexApi {
  /** Newest first, from only their first and last events. */
  runs(query: RunsQuery): Promise<readonly RunView[]>;
  status(query: RunQuery): Promise<RunStatus>;
  /** The agents of all live runs. */
  agents(query: PageQuery): Promise<Page<AgentView>>;
  /** What waits on a person in all live runs, oldest first. */
  prompts(query: PageQuery): Promise<Page<PromptView>>;
  /** One pending prompt, with its subject uncut. */
  prompt(query: PromptQuery): Promise<PromptView>;
  events(query: EventsQuery): Promise<EventsPage>;
  plan(query: RunQuery): Promise<PlanView>;
  /** A cheap summary that changes whenever any view of a live run does, so it suits polling. */
  live(query: object): Promise<{ readonly runs: readonly RunView[]; readonly journalFailed: readonly string[] }>;
  /** Where a run's journal ends, and which runner has its files. This works for a damaged run too. */
  whereabouts(query: RunQuery): Promise<{ readonly head: StreamHead; readonly runnerId: string }>;
  /** A page of events as they are stored, unchecked. */
  stored(query: EventsQuery): Promise<readonly StoredEvent[]>;
  /** In Prometheus's text format 0.0.4. */
  metrics(query: object): Promise<string>;
}

export const projectorService: Service<ProjectorApi> = {
  address: 'projector',
  unavailable: 'projector_unavailable',
  timeoutsMs: {
    runs: 5000,
    status: 8000,
    agents: 5000,
    prompts: 5000,
    prompt: 5000,
    events: 5000,
    plan: 8000,
    live: 5000,
    whereabouts: 5000,
    stored: 8000,
    searchActions: 15_000,
    searchRuns: 8000,
    usage: 15_000,
    statistics: 15_000,
    metrics: 5000,
  },
};

export class OutagesEvent {
  @IsString() readonly supervisor!: string;
  @IsString({ each: true }) readonly runIds!: readonly string[];
}

/** The runs whose journal has failed. A journal cannot record that itself, so supervisors keep emitting the list. */
export const OUTAGES_SUBJECT = `${projectorService.address}.outages`;

export class AppendedEvent extends OfRun {
  /** For each commit since the last notification, how long it took to become durable. */
  @IsArray() @IsNumber({}, { each: true }) @Min(0, { each: true }) readonly tookMs!: readonly number[];
}

/** Prompts the projectors to read the journal. It carries no events: the journal is their only source. */
export const APPENDED_SUBJECT = `${projectorService.address}.appended`;
