import { setTimeout as sleep } from 'node:timers/promises';
import type { PromptView } from '#domain/projections/views/views';
import { Refusal } from '#domain/refusals';
import { printNotice } from '../output/print.js';
import { promptCard } from '../output/prompt-card.js';
import type { Gateway } from './gateway.js';
import type { Settings } from './settings.js';

const POLL_MS = 500;

export interface Watch {
  readonly gateway: Gateway;
  readonly runId: string;
  /** With no terminal, nobody would otherwise learn that the job is waiting. */
  readonly announcesPrompts: boolean;
  /** Called again and again for as long as the journal is down. */
  readonly journalDownFor: (ms: number) => void;
}

/** A prompt's page in the web app, where people reach it. */
export async function linkTo({ id }: PromptView, gateway: Gateway): Promise<string> {
  const me = await gateway.get('/api/me').catch(() => undefined);
  return `${me?.publicUrl ?? gateway.url}/#/prompts/${id}`;
}

/** A prompt that waits, and where to answer it. */
export async function promptNotice({ data, url }: Settings, gateway: Gateway, prompt: PromptView): Promise<string> {
  const where = url === undefined ? `--data ${data.path}` : `--url ${url}`;
  const link = await linkTo(prompt, gateway);
  return `A prompt waits for a person. Answer it at ${link} or with ${where}:\n${promptCard(prompt)}`;
}

/** Says on stderr why a run is not getting on: a prompt that waits, or a freeze. */
export async function announceWaits(settings: Settings, watch: Watch, stop: AbortSignal): Promise<void> {
  const { gateway, runId } = watch;
  let announced: string | undefined;
  let healthyAt = Date.now();
  while (await sleep(POLL_MS, true, { signal: stop }).catch(() => false)) {
    const agent = (await gateway.get('/api/runs/{run}', { run: runId }).catch(() => undefined))?.agents[0];
    if (agent?.frozenBy === 'audit_unavailable') watch.journalDownFor(Date.now() - healthyAt);
    else healthyAt = Date.now();
    const asks = watch.announcesPrompts && agent?.status === 'waiting';
    const prompts = asks ? await gateway.get('/api/prompts').catch(() => []) : [];
    const waiting = prompts.find((prompt) => prompt.runId === runId);
    const news = agent?.frozenBy ?? waiting?.id;
    if (news === undefined || news === announced || stop.aborted) continue;
    announced = news;
    process.stderr.write('\n');
    if (agent?.frozenBy) printNotice(`${agent.frozenBy}: ${new Refusal(agent.frozenBy).message}`);
    else if (waiting) printNotice(await promptNotice(settings, gateway, waiting));
  }
}
