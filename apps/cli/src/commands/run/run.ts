import { constants, hostname } from 'node:os';
import type { CommandToRun, LaunchBody, Launched } from '#contracts/api/http';
import type { ExitMessage } from '#contracts/api/socket';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { optional } from '../../client/best-effort.js';
import type { ChosenServer } from '../../client/choose-server.js';
import type { Gateway } from '../../client/gateway.js';
import { launchBody, terminalSize } from '../../client/launch-body.js';
import type { Settings } from '../../client/settings.js';
import { TerminalSession } from '../../client/terminal-session.js';
import { announceWaits } from '../../client/waiting-notices.js';
import { printJson, printResult, printNotice } from '../../output/print.js';
import { cancelOnSignals, type JobFlags, runJob } from '../job/job.js';

interface RunOptions extends JobFlags, Pick<CommandToRun, 'name' | 'adapter'> {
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
  const attended = process.stdin.isTTY && !detach;
  const size = detach ? undefined : terminalSize();
  const body: LaunchBody = { ...launchBody(settings, command), promptTimeoutMs, size, followed: !detach };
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

async function afterLaunch(settings: Settings, server: ChosenServer, launched: Launched, job: Job): Promise<number> {
  const { runId } = launched;
  const [agentId = ''] = launched.agentIds;
  await job.onLaunched?.(runId, server.gateway);
  await printNotes(server.gateway, launched);
  if (job.detach) {
    const hint = `${agentId} is running. See it with: belay attach ${agentId} --run ${runId}`;
    printResult(settings.json, { runId, agentId }, runId, hint);
    return 0;
  }
  if (settings.json) printJson({ runId, agentId });
  return follow(settings, server, { runId, agentId }, job);
}

async function printNotes(gateway: Gateway, { runId, runnerId, machine, notices }: Launched): Promise<void> {
  if (machine !== hostname())
    printNotice(`Run ${runId} is on runner ${runnerId}, in the folder of this same path on ${machine}.`);
  const status = await gateway.get('/api/runs/{run}', { run: runId }).catch(optional("Reading the run's notes"));
  for (const note of [...notices, ...(status?.agents.flatMap(({ notes }) => notes) ?? [])]) printNotice(note);
}

async function follow(
  settings: Settings,
  { gateway, isPrivate }: ChosenServer,
  agent: { readonly runId: string; readonly agentId: string },
  { body, cancelled, promptTimeout = Infinity }: Job,
): Promise<number> {
  const { runId, agentId } = agent;
  const endRun = () => gateway.post('/api/runs/{run}/end', { run: runId }).catch(isOverDespite);
  // Piped input is not forwarded: it would be typed blindly at whatever the agent happens to ask.
  const sendsKeys = process.stdin.isTTY;
  const output = settings.json ? process.stderr : process.stdout;
  const log = sendsKeys || output.isTTY ? undefined : new (await import('./clean-log.js')).CleanLog(output, body);
  const screen = log ?? output;
  const session = new TerminalSession(gateway, { attach: { ...agent, follower: true, from: 0 }, screen, sendsKeys });

  const onCancel = () => {
    // Agents outlive a closed terminal, but not a job that was cancelled.
    if (cancelled.reason === 'SIGHUP' && !isPrivate && !log) session.detach();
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
  void announceWaits(settings, { gateway, runId, announcesPrompts: !sendsKeys, journalDownFor }, following.signal);

  const exit = await session.run().finally(() => {
    following.abort();
    return log?.close();
  });
  if (exit === 'detached') {
    if (cancelled.aborted) return signalExit(String(cancelled.reason));
    process.stderr.write('\n');
    printNotice(`Detached. ${agentId} runs on; come back with: belay attach ${agentId} --run ${runId}`);
    return 0;
  }
  // The run of a stopped or lost agent stays live in case of `belay start`, but this command is about to exit.
  if (exit.endReason === null) await endRun();
  if (gaveUp)
    throw new Refusal(
      'audit_unavailable',
      'The journal was down for longer than --prompt-timeout, so the run was ended.',
    );
  if (settings.json) printJson({ ...agent, status: exit.status, exitCode: exit.exitCode, signal: exit.signal });
  return cancelled.aborted ? signalExit(String(cancelled.reason)) : exitCodeOf(exit);
}

/** Whether the run is over although the request to end it failed. */
function isOverDespite(error: unknown): boolean {
  const refusal = Refusal.from(error);
  if (refusal?.code === 'run_stale') return true;
  if (refusal) printNotice(`The run could not be ended: ${refusal.message}`);
  return false;
}

function exitCodeOf({ status, exitCode, signal, endReason }: ExitMessage): number {
  if (endReason === 'prompt_timeout')
    throw new Failure('prompt_timeout', 'A prompt waited longer than --prompt-timeout, so the run was ended.');
  if (status === 'lost')
    throw new Failure('process_lost', 'The runner died and the agent with it, so how it ended is not known.');
  return signal === null ? (exitCode ?? 1) : signalExit(signal);
}

/** The exit code that a shell gives a process which this signal killed. */
function signalExit(signal: string): number {
  return 128 + (Object.entries(constants.signals).find(([name]) => name === signal)?.[1] ?? 0);
}
