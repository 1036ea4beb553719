import { IsIn, IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { STATISTICS_DAYS_MAX } from '../messages/projector.js';

export { ListRunsQuery, SearchActionsQuery, UsageQuery } from '../messages/search.js';

// A name or id of any form is valid in a path. One that matches nothing is refused as unknown, and not as malformed.

export class RunParams {
  /** A run's id, a unique prefix or `last`. */
  @IsString() readonly run!: string;
}

export class AgentParams {
  @IsString() readonly agent!: string;
}

export class RunAgentParams extends RunParams {
  @IsString() readonly agent!: string;
}

export class RecordingParams extends RunParams {
  @IsString() readonly name!: string;
}

export class IdParams {
  @IsString() readonly id!: string;
}

export class NameParams {
  @IsString() readonly name!: string;
}

export class ListEventsQuery {
  /** The first `seq`. */
  @IsInt() @Min(1) readonly from: number = 1;
}

export class StartConfiguredQuery {
  /** What to do if the agent is running already. */
  @IsIn(['refuse', 'start']) readonly ifRunning: 'refuse' | 'start' = 'start';
}

export class ReplayQuery {
  /** Once the reply holds this much output, it only lists the segments of the rest. Without it, it holds all. */
  @IsOptional() @IsInt() @Min(0) readonly inlineBytes?: number;
}

export class SegmentQuery {
  /** Its `index` in the run's replay. */
  @IsInt() @Min(0) readonly segment: number = 0;
}

export class DaysQuery {
  @IsInt() @Min(1) @Max(STATISTICS_DAYS_MAX) readonly days: number = 7;
}
