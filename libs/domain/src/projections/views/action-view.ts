import type { PromptKind, ShownQuestion } from '../../question.js';
import { outcomeInWords, type Reason } from '../../reasons.js';
import type { ACTION_VERDICTS, ActionOutcome } from '../../run/model/action.js';
import { isWithin, namesFile, type Place, plainPath } from './names-file.js';

/**
 * `unasked`: no rule covered it, and the agent went ahead by its own settings. `waiting`: it waits for an answer now.
 * `unknown`: someone answered by keys or with text, and the agent has not shown what that answer was.
 * `withdrawn`: a dialog with no known call went away unanswered, perhaps to be drawn again. Lists leave it out.
 */
export type ActionVerdict = (typeof ACTION_VERDICTS)[number] | 'withdrawn';

/** The story of one thing that an agent did or tried, however many hooks and dialogs it passed. */
export interface ActionView extends ShownQuestion, Place {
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
  /** Who used the owner's token for that answer, if the gateway's machine showed it. */
  readonly unixUser?: string | undefined;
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
  /** A file or folder that it names. */
  readonly file?: string | undefined;
  /** A folder that holds the agent's own, or its project. */
  readonly dir?: string | undefined;
  readonly kind?: string | undefined;
  readonly by?: string | undefined;
  readonly rule?: string | undefined;
  readonly verdict?: string | undefined;
  readonly agent?: string | undefined;
}

export const EXACT_FILTERS = ['kind', 'by', 'rule', 'verdict', 'agent'] as const;

/** The values that each of these filters finds the action by, in any case. */
export function exactValues(action: ActionView, filter: (typeof EXACT_FILTERS)[number]): string[] {
  const values =
    filter === 'by'
      ? [action.by, action.by && action.unixUser, ...(action.approvedBy ?? [])]
      : [action[filter === 'agent' ? 'agentId' : filter]];
  return values.flatMap((value) => value?.toLowerCase() ?? []);
}

export const subjectOf = ({ subject, summary }: ActionView): string => subject ?? summary;

/** Where it may name a file. The subject of a call that Belay does not know is only the tool's name. */
export function namingText(action: ActionView): string {
  return [subjectOf(action), ...Object.values(action.toolCall?.arguments ?? {})].join('\n');
}

export function isListed(action: ActionView, filter: ActionFilter = {}): boolean {
  const { since = -Infinity, until = Infinity, match, file, dir } = filter;
  const at = Date.parse(action.at);
  return (
    action.verdict !== 'withdrawn' &&
    at >= since &&
    at < until &&
    EXACT_FILTERS.every((name) => !filter[name] || exactValues(action, name).includes(filter[name].toLowerCase())) &&
    (!match || subjectOf(action).toLowerCase().includes(match.toLowerCase())) &&
    (!dir || [action.cwd, action.project].some((folder) => folder !== null && isWithin(folder, plainPath(dir)))) &&
    (!file || namesFile(namingText(action), file, action))
  );
}

/** Empty if nobody answered. */
export function answeredBy({ by, verdict, approvedBy, unixUser }: ActionView): string {
  if (verdict === 'allowed' && approvedBy) return approvedBy.join(', ');
  return by && unixUser ? `${by} (${unixUser})` : (by ?? '');
}

/** How it ended. Empty while that may still be reported, and for a prompt with no call, whose end never is. */
export function resultInWords({ tool, outcome, exitCode }: ActionView): string {
  return outcome === null || tool === null ? '' : outcomeInWords({ outcome, exitCode });
}
