import { type Actor, ACTOR_NAME_CHARS_MAX, type AnsweredNotice, NOTICE_NAME_PREFIX } from '../actor.js';
import type { PromptView } from '../projections/views/views.js';
import { warningsOf } from '../projections/views/warnings.js';
import type { Choice, PromptKind } from '../question.js';
import { displayLine, mayBeCut } from '../redaction/display.js';
import { MARK } from '../redaction/spans.js';

/** Where a button posts its pass. */
export const NOTICE_ANSWER_PATH = '/api/notice/answer';

/** A phone shows about ten short lines of a notification, and hides the rest behind a tap. */
const REQUEST_CHARS_MAX = 300;
const REQUEST_LINES_MAX = 4;
/** The others ask for more than their subject says, as an edit does with its new text. */
const TOLD_BY_SUBJECT: readonly PromptKind[] = ['command', 'read', 'fetch', 'network', 'confirm', 'trust'];

export interface NoticeAnswers {
  /** On the page that the notice links to, which shows all that the journal has of the request. */
  readonly byLink: readonly Choice[];
  readonly byButton: readonly Choice[];
  /** All of the request, if a notice can show it. */
  readonly request: string | undefined;
}

/** What the pass in a notice's link or button lets its holder do. */
export interface NoticeGrant extends AnsweredNotice {
  readonly promptId: string;
  readonly project: string | undefined;
  /** A hash of the webhook's URL, so that giving the webhook a new one ends the passes that went to the old. */
  readonly address: string;
  readonly decisions: readonly Choice[];
  readonly expiresAt: number;
}

/** Takes an uncut view. Undefined for a prompt that takes neither allow nor deny, since a notice carries no text. */
export function answersFromNotice(prompt: PromptView): NoticeAnswers | undefined {
  // A notice names nobody, so it cannot be one of several people who must approve.
  const mayAllow = !prompt.cut && !prompt.approvals;
  const byLink = prompt.decisions.filter((choice) => choice === 'deny' || mayAllow);
  if (byLink.length === 0 || prompt.kind === 'credential') return undefined;
  const request = wholeRequest(prompt);
  return { byLink, byButton: byLink.filter((choice) => choice === 'deny' || request !== undefined), request };
}

function wholeRequest(prompt: PromptView): string | undefined {
  const { kind, summary, subject, toolCall, exact, cut, risk } = prompt;
  const isTold = kind === 'mcp' ? toolCall !== null : TOLD_BY_SUBJECT.includes(kind);
  if (subject === null || !isTold || !exact || cut || warningsOf(prompt).length > 0) return undefined;
  const asked = summary.includes(subject) ? summary : `${mayBeCut(summary) ? kind : summary}: ${subject}`;
  const given = Object.entries(toolCall?.arguments ?? {}).map(([name, value]) => `${name}: ${value}`);
  const lines = [asked, ...given, ...(risk === 'high' ? ['High risk.'] : [])];
  const text = lines.join('\n');
  // A line break of the agent's own could pass the rest of a command off as Belay's words.
  const isPlain = lines.every((line) => !line.includes('\n')) && !text.includes(MARK);
  return isPlain && lines.length <= REQUEST_LINES_MAX && text.length <= REQUEST_CHARS_MAX ? text : undefined;
}

export function actorBehind({ id, webhook, by }: NoticeGrant): Actor {
  const name = displayLine(NOTICE_NAME_PREFIX + webhook, ACTOR_NAME_CHARS_MAX);
  return { name, role: 'operator', connection: id, notice: { id, webhook, by } };
}
