import type { PromptKind, ShownQuestion } from '../../question.js';
import { outcomeInWords, type Reason } from '../../reasons.js';
import type { ActionOutcome } from '../../run/model/action.js';

/**
 * `unasked`: no rule covered it, and the agent went ahead by its own settings. `waiting`: it waits for an answer now.
 * `unknown`: someone answered by keys or with text, and the agent has not shown what that answer was.
 * `withdrawn`: a dialog with no known call went away unanswered, perhaps to be drawn again. Lists leave it out.
 */
export type ActionVerdict = 'allowed' | 'denied' | 'unasked' | 'waiting' | 'unknown' | 'withdrawn';

/** The story of one thing that an agent did or tried, however many hooks and dialogs it passed. */
export interface ActionView extends ShownQuestion {
  readonly runId: string;
  /** Of the event that first reported it, as is `at`. */
  readonly seq: number;
  readonly at: string;
  /** Of the event that last changed it. Of two views of one action, the one with the greater is the newer. */
  readonly lastSeq: number;
  readonly agentId: string;
  readonly actionId: string;
  readonly kind: PromptKind;
  /** The agent's own name for the tool. Null for a prompt that came with no tool call. */
  readonly tool: string | null;
  readonly subagent: boolean;
  readonly verdict: ActionVerdict;
  /** `policy`, or the name of the person who answered. Null if nobody did. */
  readonly by: string | null;
  /** For what needed several people: all who allowed it. */
  readonly approvedBy?: readonly string[];
  /** The rule that decided it or had a person asked. For a call that nothing could hold, the one that denies it. */
  readonly rule: string | null;
  readonly reason: Reason | null;
  /** The person answered in the agent's own dialog. */
  readonly atTerminal: boolean;
  /** Why the person denied it, in their words. */
  readonly words: string | null;
  /** Null while its end may still be reported. */
  readonly outcome: ActionOutcome | null;
  readonly exitCode: number | null;
}

/** Times are milliseconds since 1970, and `until` is the first that is left out. */
export interface ActionFilter {
  readonly since?: number | undefined;
  readonly until?: number | undefined;
  /** Part of the subject, in any case. */
  readonly match?: string | undefined;
  readonly kind?: string | undefined;
  readonly by?: string | undefined;
  readonly verdict?: string | undefined;
}

export function isListed(action: ActionView, { since, until, match, kind, by, verdict }: ActionFilter = {}): boolean {
  const at = Date.parse(action.at);
  return (
    action.verdict !== 'withdrawn' &&
    at >= (since ?? -Infinity) &&
    at < (until ?? Infinity) &&
    (match === undefined || (action.subject ?? action.summary).toLowerCase().includes(match.toLowerCase())) &&
    (kind === undefined || action.kind === kind) &&
    (by === undefined ||
      [action.by, ...(action.approvedBy ?? [])].some((name) => name?.toLowerCase() === by.toLowerCase())) &&
    (verdict === undefined || action.verdict === verdict)
  );
}

/** How it ended. Empty while that may still be reported, and for a prompt with no call, whose end never is. */
export function resultInWords({ tool, outcome, exitCode }: ActionView): string {
  return outcome === null || tool === null ? '' : outcomeInWords({ outcome, exitCode });
}
