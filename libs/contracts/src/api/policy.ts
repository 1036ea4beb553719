import { IsArray, IsOptional, IsString, Matches, MaxLength } from 'class-validator';
import { RUN_ID } from '#domain/ids';
import { SUBJECT_CHARS_MAX } from '#domain/limits';
import type { Policy } from '#domain/policy/policy';
import type { Rejudged } from '#domain/trials/backtest';
import { IsAbsolutePath } from '../validation/checks.js';

export interface PolicyInForce {
  readonly policy: Policy;
  /** Warnings from reading the config. */
  readonly notices: readonly string[];
}

export class CommandBody {
  @IsString() @MaxLength(SUBJECT_CHARS_MAX) readonly command!: string;
}

export class CheckBody extends CommandBody {
  /** A folder on the runner. Without one, it is the runner's own. */
  @IsOptional() @IsAbsolutePath() readonly cwd?: string | undefined;
}

/** The `policies` key of the server's config. The rest of that file, which may hold secrets, is never sent. */
export interface PolicySource {
  readonly path: string;
  readonly text: string;
  /** The line of the file on which `text` begins. Errors give lines of the file. */
  readonly firstLine: number;
  /** Changes whenever `text` does. */
  readonly version: string;
}

export class DraftBody {
  /** What is to stand in the place of the config's `policies` key. */
  @IsString() readonly text!: string;
}

export class SavePolicyBody extends DraftBody {
  /** The version that was edited. If the file has another, nothing is saved. */
  @IsString() readonly version!: string;
  /** The live runs to put under the new policy. */
  @IsArray() @Matches(RUN_ID, { each: true }) readonly reload!: readonly string[];
}

export interface Backtest {
  readonly notices: readonly string[];
  /** How many past requests were judged again, of how many runs, and for how many the verdict changes. */
  readonly judged: number;
  readonly runs: number;
  readonly changes: number;
  /** The first of the verdicts that change, or that redaction makes unsure. */
  readonly verdicts: readonly (Rejudged & { readonly runId: string })[];
  /** `followsConfig`: the run's policy is just what the server's config now says. */
  readonly live: readonly { readonly runId: string; readonly followsConfig: boolean }[];
}

export interface PolicySaved {
  readonly source: PolicySource;
  readonly reloaded: readonly string[];
  /** Warnings, and why each run that was not reloaded was not. */
  readonly notices: readonly string[];
}
