import type { PromptView } from '#domain/projections/views/views';
import { Refusal } from '#domain/refusals';
import { promptCard } from '../output/prompt-card.js';
import { isInteractive } from '../queue/display.js';
import { optional, sleepUnlessAborted } from './best-effort.js';
import type { Gateway } from './gateway.js';
import type { Settings } from './settings.js';

const POLL_MS = 500;

export interface WatchedRun {
  readonly gateway: Gateway;
  readonly runId: string;
  /** For a job with no terminal, where nobody would otherwise learn that a prompt waits. */
  readonly announcesPrompts: boolean;
  /** Called at each poll while the journal is down, with how long it has been. */
  readonly journalDownFor: (ms: number) => void;
}

/** A prompt's page in the web app, at the server's public address. */
async function linkTo({ id }: PromptView, gateway: Gateway): Promise<string> {
  const me = await gateway.get('/api/me').catch(optional("Asking for the web app's address"));
  return `${me?.publicUrl ?? gateway.url}/#/prompts/${id}`;
}

/** A prompt that waits, and where to answer it. */
export async function promptNotice({ data, url }: Settings, gateway: Gateway, prompt: PromptView): Promise<string> {
  const where = url === undefined ? `--data ${data.path}` : `--url ${url}`;
  const link = await linkTo(prompt, gateway);
  return `A prompt waits for a person. Answer it at ${link} or with ${where}:\n${promptCard(prompt)}`;
}

export async function waitingPrompts(gateway: Gateway, runId: string): Promise<PromptView[]> {
  const prompts = await gateway.get('/api/prompts').catch(optional('Listing the prompts'));
  return prompts?.filter((prompt) => prompt.runId === runId) ?? [];
}

/** Says on stderr why a run makes no progress: a prompt waits, or its agent is frozen. */
export async function announceWaits(settings: Settings, watch: WatchedRun, stop: AbortSignal): Promise<void> {
  const { gateway, runId } = watch;
  const announced = new Set<string>();
  const announce = (message: string) => {
    if (stop.aborted) return;
    const notice = `\nbelay: ${message}\n`;
    process.stderr.write(process.stdin.isRaw ? notice.replaceAll('\n', '\r\n') : notice);
  };
  // A person at the keyboard sees the agent's dialogs, but a held prompt only where its card can be drawn.
  const announcesHeld = watch.announcesPrompts || !isInteractive(settings.json ? process.stderr : process.stdout);
  let wasFrozenBy: string | null = null;
  let healthyAt = Date.now();
  while (await sleepUnlessAborted(POLL_MS, stop)) {
    const agent = (await gateway.get('/api/runs/{run}', { run: runId }).catch(optional("Reading the run's status")))
      ?.agents[0];
    if (agent?.frozenBy === 'audit_unavailable') watch.journalDownFor(Date.now() - healthyAt);
    else healthyAt = Date.now();
    const isWaiting = announcesHeld && agent?.status === 'waiting';
    const frozenBy = agent?.frozenBy ?? null;
    if (frozenBy && frozenBy !== wasFrozenBy) announce(`${frozenBy}: ${new Refusal(frozenBy).message}`);
    if (agent) wasFrozenBy = frozenBy;
    for (const prompt of isWaiting && !frozenBy ? await waitingPrompts(gateway, runId) : []) {
      if (announced.has(prompt.id) || !(prompt.held || watch.announcesPrompts)) continue;
      announced.add(prompt.id);
      announce(await promptNotice(settings, gateway, prompt));
    }
  }
}
