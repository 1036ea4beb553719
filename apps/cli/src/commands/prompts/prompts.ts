import type { AnswerBody } from '#contracts/api/http';
import { numberOrLabel } from '#domain/menu';
import type { Choice } from '#domain/question';
import { Refusal } from '#domain/refusals';
import type { Resolution } from '#domain/run/model/events';
import { Failure } from '#platform/failure';
import { allRunsAreOver, askOwningServer, findServers, listFromAll } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { paint, printJson, printLine, printResult, printNotice } from '../../output/print.js';
import { answeredInWords, promptCard, quoted } from '../../output/prompt-card.js';
import type { RememberScope } from '#domain/policy/remembered-rule';
import { countedInWords } from '#domain/projections/views/describe-approvals';
import { matchInWords, scopeInWords } from '#domain/projections/views/describe-remembered';

export async function listPrompts(settings: Settings, id: string | undefined, { watch }: { watch?: true }) {
  if (watch && id !== undefined) throw new Failure('usage', '--watch follows all prompts, so it takes no id.');
  if (watch) return (await import('./watch-prompts.js')).watchPrompts(settings);
  if (id !== undefined) return showPrompt(settings, id);
  const prompts = (await listFromAll(settings, '/api/prompts')).map(({ item }) => item);
  if (settings.json) prompts.forEach(printJson);
  else if (prompts.length === 0) printNotice('Nothing is waiting.');
  else printLine(prompts.map((prompt) => promptCard(prompt)).join('\n\n'));
}

async function showPrompt(settings: Settings, id: string): Promise<void> {
  const prompt = await askOwningServer(settings, (gateway) => gateway.get('/api/prompts/{id}', { id }));
  const screen = prompt.screen === null ? [] : [paint('dim', 'Its screen:'), ...quoted(prompt.screen.trimEnd()), ''];
  printResult(settings.json, prompt, [...screen, promptCard(prompt)].join('\n'));
}

export function decide(
  settings: Settings,
  decision: Choice,
  id: string,
  { reason, read, remember }: { reason?: string; read?: string; remember?: RememberScope },
): Promise<void> {
  return answerPrompt(settings, id, { decision, reason, receipt: read, remember });
}

export async function choose(settings: Settings, id: string, words: string[], { none }: { none?: true }) {
  if (words.length > 0 === Boolean(none))
    throw new Failure('usage', `Name an option that \`belay prompts ${id}\` lists, or pass --none to tick no box.`);
  if (await allRunsAreOver(settings)) throw new Refusal('decision_stale');
  const { menu } = await askOwningServer(settings, (gateway) => gateway.get('/api/prompts/{id}', { id }));
  return answerPrompt(settings, id, { options: words.map((word) => (menu ? numberOrLabel(menu, word) : word)) });
}

export async function answerWithText(
  settings: Settings,
  id: string,
  given: string | undefined,
  { enter }: { enter?: true },
): Promise<void> {
  if (enter && given !== undefined) throw new Failure('usage', '--enter presses only Enter, so it takes no text.');
  if (enter) return answerPrompt(settings, id, { enter });
  const text = await (await import('../typed-text.js')).typedText(given, 'answer_invalid');
  return answerPrompt(settings, id, { text });
}

async function answerPrompt(settings: Settings, id: string, answer: AnswerBody): Promise<void> {
  if (await allRunsAreOver(settings)) throw new Refusal('decision_stale');
  const receipt = await askOwningServer(settings, (gateway) =>
    gateway.post('/api/prompts/{id}/answer', { id, body: answer }),
  );
  const { deliveryId, approvalsMissing, remembered = [] } = receipt;
  const lines = [
    approvalsMissing
      ? countedInWords(approvalsMissing)
      : `${answeredInWords(answer)}. Delivery ${deliveryId ?? ''} was handed to the agent.`,
    ...remembered.map((rule) => `Remembered as ${rule.id} for ${scopeInWords(rule)}, to ${matchInWords(rule.match)}`),
  ];
  printResult(settings.json, receipt, lines.join('\n'));
}

export async function resolveDelivery(settings: Settings, deliveryId: string, flags: { as: string }): Promise<void> {
  const as: Resolution = flags.as === 'written' ? 'written' : 'not_written';
  // Only a supervisor writes the journal, so a server is started if the run's has stopped since.
  if (findServers(settings).length === 0)
    await (await import('../../client/background-server.js')).startInBackground(settings);
  const receipt = await askOwningServer(settings, (gateway) =>
    gateway.post('/api/deliveries/{id}/resolve', { id: deliveryId, body: { as } }),
  );
  const inWords = `Delivery ${deliveryId} is recorded as ${as.replace('_', ' ')}.`;
  printResult(settings.json, { ...receipt, deliveryId, as }, inWords);
}
