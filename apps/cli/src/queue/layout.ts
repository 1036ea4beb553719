import type { PromptInFull } from '#contracts/api/http';
import { mayAct } from '#domain/actor';
import type { TerminalSize } from '#domain/launch';
import type { PromptView } from '#domain/projections/views/views';
import { warningsOf } from '#domain/projections/views/warnings';
import { whyAsked } from '#domain/reasons';
import { type AnswerKind, mayBeShortened, offeredAnswers } from '#domain/run/prompts/answerable';
import { ago } from '../output/print.js';
import { requestLines, MARGIN, nextSteps } from '../output/prompt-card.js';
import type { Queue, WaitingPrompt } from './queue.js';
import { clipped, type Row, wrapped } from './rows.js';
import { type RememberScope, scopesWithin } from '#domain/policy/remembered-rule';
import { matchInWords } from '#domain/projections/views/describe-remembered';

const PROBLEMS_MAX = 3;
const KEY_GAP = '   ';

export interface QueueState {
  readonly queue: Queue;
  readonly selected: WaitingPrompt | undefined;
  /** The selected prompt uncut and with its screen, if that was asked for. */
  readonly inFull: PromptInFull | undefined;
  readonly scroll: number;
  readonly typing: Typing | undefined;
  readonly notice: Row | undefined;
  /** It stands in front of an agent's screen, to which leaving it goes back. */
  readonly coversAgent: boolean;
}

export interface Typing {
  readonly of: 'answer' | 'credential' | 'reason' | 'option' | 'options' | 'scope';
  text: string;
}

export interface Layout {
  readonly rows: readonly Row[];
  /** Whether the last row of the selected prompt is on screen, and none of it was cut. */
  readonly showsItsEnd: boolean;
  /** How many rows are left for the selected prompt. */
  readonly room: number;
  readonly scrollMax: number;
}

/** The answers that this user can give to a prompt. Each is chosen by its first letter. */
export function answersTo({ prompt, me }: WaitingPrompt): AnswerKind[] {
  return mayAct(me) ? offeredAnswers(prompt) : [];
}

/** The scopes for which this user can have a prompt remembered. Each is chosen by its first letter. */
export function scopesFor(waiting: WaitingPrompt | undefined): RememberScope[] {
  return waiting?.prompt.proposal && answersTo(waiting).includes('allow') ? scopesWithin(waiting.me.remembers) : [];
}

export function layOut(state: QueueState, { cols, rows: height }: TerminalSize): Layout {
  const { selected, inFull, scroll } = state;
  const foot = [...noticeRows(state, cols), ...keyRows(state, cols)];
  const head = [...headRows(state.queue, cols), ...(inFull ? [] : listRows(state, cols, Math.floor(height / 3)))];
  const room = Math.max(0, height - head.length - foot.length - 1);
  const card = selected ? cardRows({ ...selected.prompt, ...uncutIn(inFull) }, cols) : [];
  const body = inFull && !inFull.held ? [...card, ...screenRows(inFull, cols)] : card;
  const shown = body.slice(scroll, scroll + room);
  const below = body.length - scroll - shown.length;
  const isCut = selected !== undefined && !inFull && mayBeShortened(selected.prompt);
  const more = inFull ? `… ${below} more rows below` : '… Enter shows all of it';
  const blanks = Array.from({ length: room - shown.length }, () => ({ text: '' }));
  return {
    rows: [...head, ...shown, clipped(below > 0 || isCut ? more : '', cols, 'yellow'), ...blanks, ...foot].slice(
      -height,
    ),
    showsItsEnd: !isCut && room > 0 && card.length <= scroll + room,
    room,
    scrollMax: Math.max(0, body.length - room),
  };
}

function uncutIn(inFull: PromptInFull | undefined): Partial<PromptView> {
  return inFull ? { summary: inFull.summary, subject: inFull.subject, toolCall: inFull.toolCall, cut: inFull.cut } : {};
}

function headRows({ waiting, problems, isComplete, servers }: Queue, cols: number): Row[] {
  const none = servers === 0 ? 'no server is running yet' : isComplete ? 'nothing is waiting' : 'not known yet';
  const unshown = problems.length - PROBLEMS_MAX;
  return [
    clipped(`Belay: ${waiting.length > 0 ? `${waiting.length} waiting` : none}`, cols, 'bold'),
    ...[...problems.slice(0, PROBLEMS_MAX), ...(unshown > 0 ? [`And ${unshown} more. See: belay status`] : [])].flatMap(
      (problem) => wrapped(problem, cols, { margin: '!! ', colour: 'red' }),
    ),
    { text: '' },
  ];
}

function listRows({ queue: { waiting }, selected }: QueueState, cols: number, room: number): Row[] {
  const at = waiting.findIndex((each) => each === selected);
  const first = Math.max(0, Math.min(at - Math.floor(room / 2), waiting.length - room));
  const rows = waiting.slice(first, first + room).map((each) => {
    const { agentId, detectedAt, subject, summary } = each.prompt;
    const line = `${ago(detectedAt).padStart(7)}  ${agentId}  ${subject ?? summary}`;
    return each === selected ? clipped(`> ${line}`, cols, 'bold') : clipped(`  ${line}`, cols);
  });
  return [...rows, { text: '' }];
}

function cardRows(prompt: PromptView, cols: number): Row[] {
  const { id, agentId, kind } = prompt;
  const warnings = [
    ...warningsOf(prompt, 'Enter shows it.'),
    ...(offeredAnswers(prompt).length > 0 ? [] : nextSteps(prompt)),
  ];
  return [
    ...wrapped(`${id}  ${agentId}  ${kind}`, cols, { colour: 'bold' }),
    ...requestLines(prompt).flatMap((text) => wrapped(text, cols, { margin: MARGIN })),
    ...warnings.flatMap((warning) => wrapped(warning, cols, { margin: '  ! ', colour: 'yellow' })),
    ...wrapped(whyAsked(prompt.evaluation), cols, { margin: '  ', colour: 'dim' }),
  ];
}

function screenRows({ screen }: PromptInFull, cols: number): Row[] {
  if (screen === null) return [{ text: '' }, clipped('Its screen is not shown.', cols, 'dim')];
  return [{ text: '' }, clipped('Its screen:', cols, 'dim'), ...wrapped(screen.trimEnd(), cols, { margin: MARGIN })];
}

function noticeRows({ typing, notice, selected }: QueueState, cols: number): Row[] {
  const notices = wrapped(notice?.text ?? '', cols, { colour: notice?.colour });
  if (!typing) return notices;
  if (typing.of === 'scope') {
    const rules = (selected?.prompt.proposal ?? []).flatMap((match) =>
      wrapped(matchInWords(match), cols, { margin: MARGIN }),
    );
    return [...notices, ...wrapped('Allow this, and from now on let agents', cols), ...rules];
  }
  const typed = {
    answer: `Answer: ${typing.text}`,
    // Not even the length of a credential is shown.
    credential: `Answer (not shown): ${typing.text ? '********' : ''}`,
    option: `Option, by number or label: ${typing.text}`,
    options: `Options to tick, with commas between: ${typing.text}`,
    reason: `Deny, and tell the agent: ${typing.text}`,
  }[typing.of];
  return [...notices, ...wrapped(`${typed}_`, cols).slice(-3)];
}

function keyRows({ selected, inFull, typing, coversAgent }: QueueState, cols: number): Row[] {
  const offered = selected ? answersTo(selected) : [];
  const answers = offered.map((answer) => `${answer.charAt(0)} ${answer}`);
  const scopes = scopesFor(selected).map((scope) => `${scope.charAt(0)} for this ${scope}`);
  if (scopes.length > 0) answers.push('m allow and remember');
  if (offered.includes('type')) answers.push('e only Enter');
  if (offered.includes('deny')) answers.push('r deny with a reason');
  const moves = inFull ? ['↑↓ scroll', 'Esc back'] : ['↑↓ move', 'Enter show all'];
  const leave = !coversAgent ? ['q quit'] : inFull ? [] : ['Esc put aside (Ctrl-\\ brings it back)'];
  const keys = typing
    ? [...(typing.of === 'scope' ? scopes : ['Enter send']), 'Esc cancel']
    : [...answers, ...(selected ? moves : []), ...leave];
  const lines: string[] = [];
  for (const key of keys) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + key.length + KEY_GAP.length < cols)
      lines.splice(-1, 1, last + KEY_GAP + key);
    else lines.push(key);
  }
  return lines.map((line) => clipped(line, cols, 'bold'));
}
