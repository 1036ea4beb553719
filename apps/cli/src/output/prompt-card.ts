import type { PromptView } from '#domain/views/views';
import { ago, paint } from './print.js';

/** Every line of an agent's text gets this margin, so that it cannot pass for one of ours. */
export function quoted(text: string): string[] {
  return text.split('\n').map((line) => `  │ ${line}`);
}

export function promptCard(prompt: PromptView, { answerable } = { answerable: true }): string {
  const { id, agentId, kind, summary, subject, toolCall, evaluation, detectedAt } = prompt;
  const toolArguments = Object.entries(toolCall?.arguments ?? {}).flatMap(([name, value]) =>
    quoted(`${name}: ${value}`),
  );
  const rule = evaluation.rule === null ? '' : `, rule ${evaluation.rule}`;
  return [
    `${paint('bold', id)}  ${agentId}  ${kind}  ${paint('dim', answerable ? ago(detectedAt) : detectedAt)}`,
    ...(subject !== null && summary.endsWith(subject) ? [] : quoted(summary)),
    ...(subject === null ? [] : quoted(subject)),
    ...toolArguments,
    ...warningsOf(prompt).map((warning) => paint('yellow', `  ! ${warning}`)),
    paint('dim', `  asked because: ${evaluation.reason}${rule}`),
    ...(answerable ? [`  ${nextSteps(prompt).join('  |  ')}`] : []),
  ].join('\n');
}

function warningsOf({ id, subject, exact, screenDisagrees, notTakenOf }: PromptView): string[] {
  return [
    subject !== null && !exact && `This may be incomplete, as it was read off the screen. See: belay prompts ${id}`,
    screenDisagrees && `The agent's screen shows something else. See: belay prompts ${id}`,
    notTakenOf !== null && 'This was answered once, but the dialog stayed. The first key may still be queued.',
  ].filter((warning) => warning !== false);
}

function nextSteps({ id, runId, agentId, status, decisions, takesText }: PromptView): string[] {
  if (status === 'frozen')
    return [`The journal cannot be written, so it cannot be answered. Mend that, then: belay thaw ${runId}`];
  if (status === 'delivering') return ['An answer is being written.'];
  if (status === 'uncertain') return ['It is not known whether its answer arrived. See: belay forensics'];
  const steps = [
    ...decisions.map((choice) => `belay ${choice} ${id}`),
    ...(takesText ? [`belay answer ${id} [TEXT]`] : []),
  ];
  return steps.length > 0 ? steps : [`Answer it in its terminal: belay attach ${agentId}`];
}
