import type { PromptKind, Risk } from '../question.js';
import type { Action, PolicyLimits } from './verdict.js';

export const EVENT_TYPES = ['confirmation', 'permission', 'credential'] as const;
export type RelayerEventType = (typeof EVENT_TYPES)[number];

export const SUBJECT_MATCHERS = ['commands', 'paths', 'hosts', 'tools', 'questions'] as const;

export const TRAITS = ['discards_work', 'removes_build_output', 'runs_download', 'loopback_request'] as const;
export type Trait = (typeof TRAITS)[number];

/** What an allow's wildcards stand for only if the rule says so. */
export const COVERS = ['risky_options', 'expansions', 'arithmetic', 'sourced_files', 'unknown_paths'] as const;
export type Cover = (typeof COVERS)[number];

/** The guardrails, by their keys in a config. */
export const GUARDRAIL_KEYS = [
  'block_destructive',
  'block_exfiltration',
  'block_sensitive_paths',
  'block_outside_workspace',
  'blocked_patterns',
] as const;
export type GuardrailKey = (typeof GUARDRAIL_KEYS)[number];

/** Every matcher that is given must hold. Within a list, one value is enough. */
export interface Match {
  readonly commands?: readonly string[];
  readonly paths?: readonly string[];
  readonly hosts?: readonly string[];
  readonly tools?: readonly string[];
  readonly questions?: readonly string[];
  readonly kinds?: readonly PromptKind[];
  readonly eventTypes?: readonly RelayerEventType[];
  readonly agentIds?: readonly string[];
  readonly riskLevels?: readonly Risk[];
  readonly sensitive?: boolean;
  readonly textRegex?: string;
  readonly commandRegex?: string;
  readonly pathRegex?: string;
  readonly readOnly?: boolean;
  readonly traits?: readonly Trait[];
  readonly inWorkspace?: boolean;
  readonly sandboxed?: boolean;
}

export interface Rule {
  readonly name: string;
  readonly match: Match;
  readonly action: Action;
  /** What the agent is told when this rule denies. */
  readonly reason?: string;
  /** The labels of the options that this allow chooses. It then matches only a menu that has them. */
  readonly choose?: readonly string[];
  /** The guardrails that do not stop what this rule allows. */
  readonly lifts?: readonly GuardrailKey[];
  readonly covers?: readonly Cover[];
  /** For an ask: how many different people must allow. */
  readonly approvals?: number;
}

/** Checks that turn an allow into an ask, whichever rule gave it. */
export interface Guardrails {
  readonly destructive: boolean;
  readonly exfiltration: boolean;
  readonly sensitivePaths: boolean;
  /** `sensitivePaths` looks at the files that a command opens, and not at all its text, such as a commit's message. */
  readonly openedFilesOnly?: boolean;
  readonly outsideWorkspace: boolean;
  /** A real absolute path. Null is the agent's working directory. */
  readonly workspaceRoot: string | null;
  readonly blockedPatterns: readonly string[];
}

export const UNASKED = ['observe', 'ask'] as const;
export type Unasked = (typeof UNASKED)[number];

/** Plain JSON, because the journal holds it and must stay readable. A new field has to be optional. */
export interface Policy {
  readonly rules: readonly Rule[];
  readonly defaultAction: Action;
  /** A repository's rules. They are judged apart from `rules`, so that an ask of theirs cannot shadow a deny. */
  readonly restrictions: readonly Rule[];
  readonly guardrails: Guardrails;
  readonly limits: PolicyLimits;
  readonly dryRun: boolean;
  /** What becomes of a tool call that no rule covers. It is left to the agent unless this is `ask`. */
  readonly unasked?: Unasked;
  /** An agent whose tool calls Belay could judge must not run with its hooks off. */
  readonly requireGate?: boolean;
}

export const ASK_EVERYTHING: Policy = {
  rules: [],
  defaultAction: 'ask',
  restrictions: [],
  guardrails: {
    destructive: false,
    exfiltration: false,
    sensitivePaths: false,
    outsideWorkspace: false,
    workspaceRoot: null,
    blockedPatterns: [],
  },
  limits: { maxConsecutive: 0, perMinute: 0, repeatWindowMs: 0, denyUnansweredAfterMs: null },
  dryRun: false,
};

export const STRICTNESS: Readonly<Record<Action, number>> = { allow: 0, ask: 1, deny: 2 };

/** The coarser name for a kind of prompt in the rules and audit entries of Relayer, whose formats Belay reads. */
export function eventTypeOf(kind: PromptKind): RelayerEventType {
  if (kind === 'credential') return 'credential';
  return kind === 'confirm' || kind === 'question' || kind === 'other' ? 'confirmation' : 'permission';
}

const REPEAT_WINDOW_MS = 2000;

export function repeatWindowMs({ limits }: Policy): number {
  return limits.repeatWindowMs > 0 ? limits.repeatWindowMs : REPEAT_WINDOW_MS;
}
