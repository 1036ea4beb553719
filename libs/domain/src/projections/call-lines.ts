import { coverageInWords, outcomeInWords } from '../reasons.js';
import type { Envelope } from '../run/model/envelope.js';
import type { DataOf } from '../run/model/events.js';
import { actionOf, callAtHooks, promptAbout, type Run, sessionOf } from '../run/model/state.js';

// The timeline's words for tool calls. One call may pass a hook and a dialog, and should still read as one story.

export type Tone = 'plain' | 'asks' | 'allowed' | 'denied' | 'trouble';
export type Line = readonly [Tone, string] | undefined;

export function callLine({ type, data }: Envelope, before: Run | undefined): Line {
  if (type === 'CoverageChanged')
    return [
      data.coverage === 'actions' ? 'plain' : 'trouble',
      [coverageInWords(data.coverage), ...data.warnings].join(' '),
    ];
  if (type === 'ActionReported') return reported(data);
  if (type !== 'ActionEnded') return undefined;
  const action = before && actionOf(sessionOf(before, data.agentId), data.actionId);
  if (action) return ['plain', `${outcomeInWords(data)} (${action.summary})`];
  const waiting = before && callAtHooks(sessionOf(before, data.agentId), data.actionId);
  if (waiting) return ['plain', `${outcomeInWords(data)}, before the hooks had judged it (${waiting.summary})`];
  return ['trouble', `${outcomeInWords(data)}, though it was taken for not run: call ${data.actionId}`];
}

/** The verdict comes before the subject, which may be cut, and which could otherwise imitate one. */
function reported({ subagent, tool, subject, summary, gate, proposedAction, rule }: DataOf<'ActionReported'>): Line {
  const line = (tone: Tone, how: string): Line => [
    tone,
    `${subagent ? 'A sub-agent calls' : 'Calls'} ${tool}${how}: ${subject ?? summary}`,
  ];
  const who = rule === null ? 'the policy' : `rule "${rule}"`;
  if (gate === 'allowed') return line('allowed', `, allowed by ${who}`);
  if (gate === 'held') return line('asks', ', and is held');
  if (gate === 'stopped') return line('denied', ', refused as the agent is being stopped');
  if (gate === 'observed' && proposedAction === 'deny')
    return line('trouble', ` without waiting, though ${who} denies it`);
  return line('plain', gate === 'observed' ? ' without waiting' : ', left to the agent');
}

/** Whether the event only repeats what its call's lines say: a held call's prompt, or a second allow of the same thing. */
export function isToldByItsCall(event: Envelope, before: Run | undefined): boolean {
  const { type, data } = event;
  if (type === 'DecisionMade' && data.reason === 'already_allowed') return true;
  if (type !== 'PromptDetected' && !(type === 'DecisionMade' && data.by === 'policy' && data.decision === 'allow'))
    return false;
  const prompt = type === 'PromptDetected' ? data : promptAbout(before, event);
  const action = before && actionOf(sessionOf(before, data.agentId), prompt?.actionId);
  if (!action) return false;
  if (action.id === data.promptId) return type === 'PromptDetected';
  return action.summary === prompt?.summary && (action.gate === 'allowed' || action.approvedBy.length > 0);
}

/** An answer names its prompt, since it is often read alone. So does any line about a prompt while others are open. */
export function withItsSubject(line: Line, event: Envelope, before: Run | undefined): Line {
  const prompt = promptAbout(before, event);
  const session = before && 'agentId' in event.data ? sessionOf(before, event.data.agentId) : undefined;
  if (!line || !prompt || !session) return line;
  const hasOthers = session.prompts.length > 1 || session.actions.some(({ id }) => id !== prompt.actionId);
  const isAnswer = ['DecisionMade', 'ApprovalGiven', 'PromptAnsweredAtTerminal'].includes(event.type);
  return isAnswer || hasOthers ? [line[0], `${line[1]} (${prompt.summary})`] : line;
}
