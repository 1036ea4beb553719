import type { AnswerBody, PromptInFull } from '#contracts/api/http';
import { takesNumbers, type Menu } from '#domain/menu';
import type { PromptView } from '#domain/projections/views/views';
import { warningsOf } from '#domain/projections/views/warnings';
import { whyAsked } from '#domain/reasons';
import { ago, paint } from './print.js';
import { matchInWords } from '#domain/projections/views/describe-remembered';

/** Every line of an agent's text gets this margin, so that it cannot pass for one of Belay's. */
export const MARGIN = '  │ ';

export function quoted(text: string): string[] {
  return text.split('\n').map((line) => MARGIN + line);
}

type CardPrompt = PromptView & Pick<PromptInFull, 'receipt'>;

export function promptCard(prompt: CardPrompt, { answerable } = { answerable: true }): string {
  const { id, agentId, kind, detectedAt } = prompt;
  return [
    `${paint('bold', id)}  ${agentId}  ${kind}  ${paint('dim', answerable ? ago(detectedAt) : detectedAt)}`,
    ...requestLines(prompt).flatMap(quoted),
    ...warningsOf(prompt, `See: belay prompts ${id}`).map((warning) => paint('yellow', `  ! ${warning}`)),
    paint('dim', `  ${whyAsked(prompt.evaluation)}`),
    ...(answerable ? [`  ${nextSteps(prompt).join('  |  ')}`, ...proposalLines(prompt)] : []),
  ].join('\n');
}

function proposalLines({ proposal, status }: PromptView): string[] {
  if (!proposal || status !== 'pending') return [];
  const lead = '  With --remember run or --remember project, an allow also lets agents';
  return [paint('dim', lead), ...proposal.map((match) => MARGIN + matchInWords(match))];
}

/** What the agent asks, in its own words. */
export function requestLines({ summary, subject, toolCall, menu }: PromptView): string[] {
  return [
    ...(subject !== null && summary.endsWith(subject) ? [] : [summary]),
    ...(subject === null ? [] : [subject]),
    ...Object.entries(toolCall?.arguments ?? {}).map(([name, value]) => `${name}: ${value}`),
    ...(menu ? optionLines(menu) : []),
  ];
}

function optionLines({ options, multiple }: Menu): string[] {
  const isNumbered = takesNumbers(options);
  return options.map(({ label, detail, checked }, at) => {
    const number = isNumbered ? `${String(at + 1).padStart(2)}.` : '  -';
    return `${number} ${multiple ? (checked ? '[x] ' : '[ ] ') : ''}${label}${detail ? `  (${detail})` : ''}`;
  });
}

export function answeredInWords({ decision }: AnswerBody): string {
  return decision ? { allow: 'Allowed', deny: 'Denied' }[decision] : 'Answered';
}

export function nextSteps(prompt: CardPrompt): string[] {
  const { id, runId, agentId, status, held, decisions, takesText, takesOptions, menu, cut, receipt } = prompt;
  if (status === 'frozen')
    return [
      `The journal cannot be written, so this prompt cannot be answered. Fix the cause, then: belay thaw ${runId}`,
    ];
  if (status === 'delivering') return ['An answer is being written.'];
  if (status === 'uncertain') return ['It is not known whether its answer arrived. See: belay forensics'];
  const allow = cut
    ? `To read all of it: belay prompts ${id}`
    : `belay allow ${id}${receipt ? ` --read ${receipt}` : ''}`;
  const steps = [
    ...decisions.map((choice) => (choice === 'allow' ? allow : `belay deny ${id}`)),
    ...(takesOptions && decisions.length === 0 ? [`belay choose ${id} OPTION${menu?.multiple ? '...' : ''}`] : []),
    ...(takesText ? [`belay answer ${id} [TEXT]`] : []),
  ];
  if (steps.length > 0) return steps;
  if (prompt.approvals && !held) return [`It can only be cancelled, with Esc or Ctrl-C: belay attach ${agentId}`];
  return [
    held
      ? `It takes no answer. To end it: belay stop ${agentId}`
      : `Answer it in its terminal: belay attach ${agentId}`,
  ];
}
