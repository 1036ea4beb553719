import type { PromptView } from '#domain/projections/views/views';
import { warningsOf } from '#domain/projections/views/warnings';
import { whyAsked } from '#domain/reasons';
import { ago, paint } from './print.js';

/** Every line of an agent's text gets this margin, so that it cannot pass for one of Belay's. */
export const MARGIN = '  │ ';

export function quoted(text: string): string[] {
  return text.split('\n').map((line) => MARGIN + line);
}

export function promptCard(prompt: PromptView, { answerable } = { answerable: true }): string {
  const { id, agentId, kind, detectedAt } = prompt;
  return [
    `${paint('bold', id)}  ${agentId}  ${kind}  ${paint('dim', answerable ? ago(detectedAt) : detectedAt)}`,
    ...requestLines(prompt).flatMap(quoted),
    ...warningsOf(prompt, `See: belay prompts ${id}`).map((warning) => paint('yellow', `  ! ${warning}`)),
    paint('dim', `  ${whyAsked(prompt.evaluation)}`),
    ...(answerable ? [`  ${nextSteps(prompt).join('  |  ')}`] : []),
  ].join('\n');
}

/** What the agent asks, in its own words. */
export function requestLines({ summary, subject, toolCall }: PromptView): string[] {
  return [
    ...(subject !== null && summary.endsWith(subject) ? [] : [summary]),
    ...(subject === null ? [] : [subject]),
    ...Object.entries(toolCall?.arguments ?? {}).map(([name, value]) => `${name}: ${value}`),
  ];
}

export function nextSteps({ id, runId, agentId, status, held, decisions, takesText }: PromptView): string[] {
  if (status === 'frozen')
    return [
      `The journal cannot be written, so this prompt cannot be answered. Fix the cause, then: belay thaw ${runId}`,
    ];
  if (status === 'delivering') return ['An answer is being written.'];
  if (status === 'uncertain') return ['It is not known whether its answer arrived. See: belay forensics'];
  const steps = [
    ...decisions.map((choice) => `belay ${choice} ${id}`),
    ...(takesText ? [`belay answer ${id} [TEXT]`] : []),
  ];
  if (steps.length > 0) return steps;
  return [
    held
      ? `It takes no answer. To end it: belay stop ${agentId}`
      : `Answer it in its terminal: belay attach ${agentId}`,
  ];
}
