import { IsIn, IsInt, IsOptional, IsString, IsTimeZone, Matches, Max, MaxLength, Min } from 'class-validator';
import { PAGE_ITEMS_MAX, SEARCH_CHARS_MAX } from '#domain/limits';
import type { ActionView } from '#domain/projections/views/action-view';
import type { RunListing, UnreadableRun } from '#domain/projections/views/run-listing';
import type { UsageReport } from '#domain/projections/views/usage-report';
import { USAGE_GROUPS, type UsageGroup } from '#domain/run/model/usage';
import { PROMPT_KINDS, type PromptKind } from '#domain/question';
import { ACTION_VERDICTS } from '#domain/run/model/action';
import { RUN_OUTCOMES, type RunOutcome } from '#domain/run/model/run-outcome';
import { IsAbsolutePath, IsTime } from '../validation/checks.js';

class SearchQuery {
  /** An ISO 8601 time with its zone. */
  @IsOptional() @IsTime() readonly since?: string;
  /** The first time that is left out. */
  @IsOptional() @IsTime() readonly until?: string;
}

export class SearchActionsQuery extends SearchQuery {
  /** Part of the subject, in any case. */
  @IsOptional() @MaxLength(SEARCH_CHARS_MAX) @IsString() readonly match?: string;
  /** A file or folder that the action names. A relative path stands for every path that ends so. */
  @IsOptional() @MaxLength(SEARCH_CHARS_MAX) @IsString() readonly file?: string;
  /** A folder that holds the agent's own, or its project. */
  @IsOptional() @MaxLength(SEARCH_CHARS_MAX) @IsAbsolutePath() readonly dir?: string;
  @IsOptional() @IsIn(PROMPT_KINDS) readonly kind?: PromptKind;
  /** Someone who answered it, or `policy`. */
  @IsOptional() @IsString() readonly by?: string;
  @IsOptional() @IsString() readonly rule?: string;
  @IsOptional() @IsIn(ACTION_VERDICTS) readonly verdict?: (typeof ACTION_VERDICTS)[number];
  @IsOptional() @IsString() readonly agent?: string;
  /** Which come first. By default the newest. */
  @IsOptional() @IsIn(['newest', 'oldest']) readonly order?: 'newest' | 'oldest';
  /** The `next` of the page before. */
  @IsOptional()
  @Matches(/^\d{1,13}-\w+-\d{1,15}$/, { message: 'from must be the `next` of a page' })
  readonly from?: string;
  @IsInt() @Min(1) @Max(PAGE_ITEMS_MAX) readonly limit: number = 100;
}

export class ListRunsQuery extends SearchQuery {
  /** Part of its id, of a command or folder, or of the name of its plan, an agent or whoever started it. */
  @IsOptional() @MaxLength(SEARCH_CHARS_MAX) @IsString() readonly match?: string;
  @IsOptional() @IsIn(RUN_OUTCOMES) readonly outcome?: RunOutcome;
  /** The id of the last run of the page before. */
  @IsOptional() @IsString() readonly before?: string;
  @IsInt() @Min(1) @Max(PAGE_ITEMS_MAX) readonly limit: number = 50;
}

export class UsageQuery extends SearchQuery {
  /** By default `run`. */
  @IsOptional() @IsIn(USAGE_GROUPS) readonly by?: UsageGroup;
  /** The time zone of the days, such as `Europe/Paris`. By default UTC. */
  @IsOptional() @IsTimeZone() readonly zone?: string;
  /** How many rows to skip. */
  @IsInt() @Min(0) readonly from: number = 0;
  @IsInt() @Min(1) @Max(PAGE_ITEMS_MAX) readonly limit: number = 100;
}

/** What an answer from the index leaves out. */
export interface IndexGaps {
  /** How many runs the index has yet to read. Ask again for the rest. */
  readonly unread: number;
  /** The newest hundred of those that are damaged or too new. */
  readonly unreadable: readonly UnreadableRun[];
}

export interface FoundActions extends IndexGaps {
  readonly actions: readonly ActionView[];
  /** The `from` of the next page, or null after the last. */
  readonly next: string | null;
}

export interface FoundRuns extends IndexGaps {
  readonly runs: readonly RunListing[];
  /** The page was cut to fit in a message. */
  readonly isCut: boolean;
}

export interface FoundUsage extends UsageReport, IndexGaps {
  /** There are more rows. `total` covers them all. */
  readonly more: boolean;
}
