import type { AnswerBody } from '#contracts/api/http';
import { Refusal } from '#domain/refusals';
import type { Resolution } from '#domain/run/model/events';
import { allRunsAreOver, askOwningServer, findServers, listFromAll } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { paint, printJson, printLine, printResult, printNotice } from '../../output/print.js';
import { promptCard, quoted } from '../../output/prompt-card.js';

export async function listPrompts(settings: Settings): Promise<void> {
  const prompts = (await listFromAll(settings, '/api/prompts')).map(({ item }) => item);
  if (settings.json) prompts.forEach(printJson);
  else if (prompts.length === 0) printNotice('Nothing is waiting.');
  else printLine(prompts.map((prompt) => promptCard(prompt)).join('\n\n'));
}

export async function showPrompt(settings: Settings, id: string): Promise<void> {
  const prompt = await askOwningServer(settings, (gateway) => gateway.get('/api/prompts/{id}', { id }));
  const screen = prompt.screen === null ? [] : [paint('dim', 'Its screen:'), ...quoted(prompt.screen.trimEnd()), ''];
  printResult(settings.json, prompt, [...screen, promptCard(prompt)].join('\n'));
}

export async function answerPrompt(settings: Settings, id: string, answer: AnswerBody): Promise<void> {
  if (await allRunsAreOver(settings)) throw new Refusal('decision_stale');
  const receipt = await askOwningServer(settings, (gateway) =>
    gateway.post('/api/prompts/{id}/answer', { id, body: answer }),
  );
  const what = { allow: 'Allowed', deny: 'Denied', text: 'Answered' }[answer.decision ?? 'text'];
  printResult(settings.json, receipt, `${what}. Delivery ${receipt.deliveryId ?? ''} was handed to the agent.`);
}

export async function resolveDelivery(settings: Settings, deliveryId: string, as: Resolution): Promise<void> {
  // Only a supervisor writes the journal, so a server is started if the run's has stopped since.
  if (findServers(settings).length === 0)
    await (await import('../../client/background-server.js')).startInBackground(settings);
  const receipt = await askOwningServer(settings, (gateway) =>
    gateway.post('/api/deliveries/{id}/resolve', { id: deliveryId, body: { as } }),
  );
  printResult(
    settings.json,
    { ...receipt, deliveryId, as },
    `Delivery ${deliveryId} is recorded as ${as.replace('_', ' ')}.`,
  );
}
