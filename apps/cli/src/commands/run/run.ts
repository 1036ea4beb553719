import { hostname } from 'node:os';
import { adapterFor } from '#agents/adapter-for';
import type { CommandToRun, LaunchBody, Launched } from '#contracts/api/http';
import { DIRECT_TERMINAL } from '#domain/launch';
import { Refusal } from '#domain/refusals';
import type { ChosenServer } from '../../client/choose-server.js';
import type { Gateway } from '../../client/gateway.js';
import { launchBody, terminalSize } from '../../client/launch-body.js';
import type { Settings } from '../../client/settings.js';
import { isStdinPiped } from '../../client/stdin-sender.js';
import { announceWaits } from '../../client/waiting-notices.js';
import { printJson, printResult, printNotice } from '../../output/print.js';
import { isInteractive } from '../../queue/display.js';
import { cancelOnSignals, type JobFlags, runJob } from '../job/job.js';
import { joinAgent, type OfAgent, screenFor } from './agent-io.js';
import { exitCodeOf, signalExit } from './exit-code.js';
import { Notes } from './notes.js';

const LAUNCH_SENT_MS = 10;

interface RunOptions extends JobFlags, Pick<CommandToRun, 'name' | 'adapter'> {
  readonly once?: boolean;
  readonly sandbox?: boolean;
  readonly maxTokens?: number;
  readonly maxCost?: number;
  readonly label?: string[];
  readonly onLaunched?: (runId: string, gateway: Gateway) => Promise<void>;
}

interface Job extends RunOptions {
  readonly body: LaunchBody;
  readonly cancelled: AbortSignal;
}

/** Supervises one command as a new run, and resolves to the exit code. */
export async function run(settings: Settings, argv: string[], options: RunOptions): Promise<number> {
  const { name, adapter, label: labels, detach = false, promptTimeout: promptTimeoutMs } = options;
  const command = { argv, name, adapter, labels };
  const headless = await isHeadlessCommand(command);
  const attended = process.stdin.isTTY && !detach && !headless;
  const size = detach ? undefined : terminalSize();
  const { env, ...own } = launchBody(settings, command);
  const isDirect = attended && isInteractive(screenFor(options.once, settings.json));
  const body: LaunchBody = {
    ...own,
    env: isDirect ? { ...env, [DIRECT_TERMINAL]: env.TERM ?? '' } : env,
    promptTimeoutMs,
    size,
    sandbox: options.sandbox,
    maxTokens: options.maxTokens,
    maxCostUsd: options.maxCost,
    followed: !detach,
    // A headless agent ends with its turn anyway.
    once: headless ? undefined : options.once,
    pipes: headless && !detach ? { stdin: isStdinPiped() } : undefined,
  };
  // Once the launch is on its way, this process has time to load what it will follow the agent with.
  if (!detach)
    setTimeout(
      () => void Promise.all([isDirect && import('../../client/held-cards.js'), import('ws')]),
      LAUNCH_SENT_MS,
    );
  const cancel = new AbortController();
  if (!detach) cancelOnSignals(cancel, signalExit);
  // As in any pipeline, the command ends when its reader does.
  process.stdout.on('error', () => cancel.abort(process.stdout.isTTY ? 'SIGHUP' : 'SIGPIPE'));

  return runJob(settings, options, async (launch) => {
    const { server, launched } = await launch({
      config: body.config,
      outlivesUs: attended || detach,
      cancelled: cancel.signal,
      send: (gateway) => gateway.post('/api/runs', { body }),
    });
    const exitCode = launched
      ? await afterLaunch(settings, server, launched, { ...options, body, cancelled: cancel.signal })
      : signalExit(String(cancel.signal.reason));
    return { exitCode, ...(cancel.signal.aborted && { cancelledBy: String(cancel.signal.reason) }) };
  });
}

async function isHeadlessCommand({ argv, adapter = adapterFor(argv) }: CommandToRun): Promise<boolean> {
  return adapter !== 'generic' && (await import('#agents/headless')).isHeadless(argv, adapter);
}

async function afterLaunch(settings: Settings, server: ChosenServer, launched: Launched, job: Job): Promise<number> {
  const { runId, runnerId, machine, notices } = launched;
  const [agentId = ''] = launched.agentIds;
  await job.onLaunched?.(runId, server.gateway);
  if (machine !== hostname())
    printNotice(`Run ${runId} is on runner ${runnerId}, in the folder of this same path on ${machine}.`);
  const notes = new Notes(server.gateway, runId);
  notes.print(notices);
  await notes.printAtLaunch();
  if (job.detach) {
    const hint = `${agentId} is running. See it with: belay attach ${agentId} --run ${runId}`;
    printResult(settings.json, { runId, agentId }, runId, hint);
    return 0;
  }
  if (settings.json) printJson({ runId, agentId });
  return follow(settings, server, { runId, agentId }, notes, job);
}

async function follow(
  settings: Settings,
  { gateway, isPrivate }: ChosenServer,
  agent: OfAgent,
  notes: Notes,
  { body, cancelled, promptTimeout = Infinity }: Job,
): Promise<number> {
  const { runId, agentId } = agent;
  const endRun = () => gateway.post('/api/runs/{run}/end', { run: runId }).catch(isOverDespite);
  const session = await joinAgent(gateway, agent, body, settings.json);

  const onCancel = () => {
    // Agents outlive a closed terminal, but not a job that was cancelled.
    if (cancelled.reason === 'SIGHUP' && !isPrivate && session.showsTerminal) session.detach();
    else void endRun().then((ended) => ended || session.detach());
  };
  if (cancelled.aborted) onCancel();
  cancelled.addEventListener('abort', onCancel);
  const following = new AbortController();
  // Without its journal the supervisor cannot time a prompt out, and the job would wait for ever.
  let gaveUp: Promise<unknown> | undefined;
  const journalDownFor = (ms: number) => {
    if (ms > promptTimeout) gaveUp ??= endRun();
  };
  const announcesPrompts = !session.sendsKeys;
  void announceWaits(settings, { gateway, runId, announcesPrompts, journalDownFor }, following.signal);
  if (!session.showsTerminal) void notes.printAsTheyCome(following.signal);

  const exit = await session
    .run()
    .catch(async (error: unknown) => {
      // Nobody else can read a headless agent's output, or finish its input.
      if (body.pipes) await endRun();
      throw error;
    })
    .finally(() => following.abort());
  if (exit === 'detached') {
    if (cancelled.aborted) return signalExit(String(cancelled.reason));
    process.stderr.write('\n');
    printNotice(`Detached. ${agentId} runs on; come back with: belay attach ${agentId} --run ${runId}`);
    return 0;
  }
  notes.print(exit.notes);
  // The run of a stopped or lost agent stays live in case of `belay start`, but this command is about to exit.
  if (exit.endReason === null) await endRun();
  if (gaveUp)
    throw new Refusal(
      'audit_unavailable',
      'The journal was down for longer than --prompt-timeout, so the run was ended.',
    );
  const { status, exitCode, signal, turn = null } = exit;
  const once = body.once === true;
  if (settings.json)
    printJson({ ...agent, status, exitCode, signal, ...(once && { turn, message: session.message() }) });
  return cancelled.aborted ? signalExit(String(cancelled.reason)) : exitCodeOf(exit, once);
}

/** Whether the run is over although the request to end it failed. */
function isOverDespite(error: unknown): boolean {
  const refusal = Refusal.from(error);
  if (refusal?.code === 'run_stale') return true;
  if (refusal) printNotice(`The run could not be ended: ${refusal.message}`);
  return false;
}
