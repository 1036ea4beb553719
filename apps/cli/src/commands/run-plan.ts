import { createInterface } from 'node:readline/promises';
import type { PlanBody } from '#contracts/http';
import { hashOf, paramsOf } from '#contracts/plans/read-plan';
import { planWrites } from '#domain/plan/grants';
import type { PlanView } from '#domain/plan/view';
import { Refusal } from '#domain/refusals';
import { route } from '../client/gateway.js';
import { launchBody } from '../client/launch-body.js';
import { type ChosenServer, launchOnServer } from '../launcher/choose-server.js';
import { Failure } from '../output/failure.js';
import { printResult, tell } from '../output/print.js';
import { admitLocally } from '../plans/admit-locally.js';
import { followPlan } from '../plans/follow-plan.js';
import { planCard } from '../plans/plan-card.js';
import { type PlanFile, planOfRun, requirePlan } from '../plans/saved-plans.js';
import type { Settings } from '../settings.js';
import { earlierRun, exitCodeOf, printPlan } from './plans.js';

const INTERRUPTED = 130;

export interface PlanOptions {
  readonly params: Readonly<Record<string, string>>;
  readonly yes: boolean;
  readonly detach: boolean;
  readonly promptTimeoutMs: number | undefined;
}

/** Resolves to the exit code. */
export function runPlan(settings: Settings, fileOrName: string, options: PlanOptions): Promise<number> {
  return submit(settings, requirePlan(fileOrName), options, { cwd: process.cwd() });
}

/** The plan's file is read again, so that what was changed in it since runs again too. */
export async function runPlanAgain(
  settings: Settings,
  how: 'resumes' | 'restarts',
  runOrPlan: string,
  options: PlanOptions,
): Promise<number> {
  const earlier = await earlierRun(settings, runOrPlan);
  const file = planOfRun(earlier);
  const params = { ...inheritedParams(earlier, file, options.params), ...options.params };
  return submit(settings, file, { ...options, params }, { cwd: earlier.cwd, [how]: earlier.runId });
}

/** Those that the plan still uses. A command would run without a word if one were merely left out. */
function inheritedParams({ params }: PlanView, file: PlanFile, given: PlanOptions['params']): PlanOptions['params'] {
  const used = paramsOf(file);
  const wanted = Object.entries(params).filter(([name]) => used.includes(name) && !Object.hasOwn(given, name));
  return Object.fromEntries(
    wanted.map(([name, value]) => {
      if (value !== null) return [name, value];
      throw new Failure(
        'plan_invalid',
        `The parameter "${name}" held a secret, so it was not kept. Give it again with --param ${name}=VALUE.`,
      );
    }),
  );
}

async function submit(
  settings: Settings,
  file: PlanFile,
  options: PlanOptions,
  place: Pick<PlanBody, 'cwd' | 'resumes' | 'restarts'>,
): Promise<number> {
  const { params, detach, promptTimeoutMs } = options;
  const { plan, redactor } = admitLocally(settings, file, params, place.cwd);
  process.stderr.write(`${planCard(plan, { path: file.path, detached: detach, redactor })}\n\n`);
  // A plan that came with the repository, and was not named by its path, has only its own word that it merely reads.
  const needsApproval = file.store === 'project' || planWrites(plan);
  if (needsApproval && !options.yes && !(await isApproved())) return INTERRUPTED;

  const { path, text } = file;
  const { machine, env, config } = launchBody(settings);
  const body: PlanBody = {
    machine,
    env,
    config,
    ...place,
    plan: { path, text },
    params,
    approved: hashOf(plan),
    promptTimeoutMs,
  };
  const cancel = new AbortController();
  for (const signal of detach ? [] : (['SIGINT', 'SIGTERM', 'SIGHUP'] as const)) {
    // A second one is from someone who will not wait for the tasks to stop.
    process.on(signal, () =>
      cancel.signal.aborted && signal !== 'SIGHUP' ? process.exit(INTERRUPTED) : cancel.abort(signal),
    );
  }
  const { server, launched } = await launchOnServer(
    settings,
    body,
    detach || process.stdin.isTTY,
    cancel.signal,
    '/api/plans',
  );
  try {
    if (!launched) return INTERRUPTED;
    const { runId, notices } = launched;
    notices.forEach(tell);
    if (detach) {
      printResult(settings.json, { runId, status: 'not_finished' }, runId);
      if (!settings.json)
        tell(`The plan has started, and is not finished. Follow it with: belay plan show ${runId} --follow`);
      return 0;
    }
    const ended = await followToTheEnd(settings, server, runId, { cancelled: cancel.signal, promptTimeoutMs });
    if (ended) await printPlan(settings, ended);
    return ended && (!cancel.signal.aborted || ended.status === 'completed') ? exitCodeOf(ended) : INTERRUPTED;
  } finally {
    await server.leave();
  }
}

/** A plan outlives a closed terminal, but not an interrupt or a job that was cancelled. */
function followToTheEnd(
  settings: Settings,
  { gateway, isPrivate }: ChosenServer,
  runId: string,
  { cancelled, promptTimeoutMs = Infinity }: { cancelled: AbortSignal; promptTimeoutMs: number | undefined },
): Promise<PlanView | undefined> {
  const left = new Promise<undefined>((resolve) => {
    const stop = () => {
      if (cancelled.reason === 'SIGHUP' && !isPrivate && process.stdin.isTTY) return resolve(undefined);
      gateway.post(route`/api/runs/${runId}/end`).catch((error: unknown) => {
        const refusal = Refusal.from(error);
        if (refusal?.code !== 'run_stale')
          tell(`The plan may not have stopped: ${refusal?.message ?? 'the server is gone.'}`);
      });
    };
    if (cancelled.aborted) stop();
    cancelled.addEventListener('abort', stop);
  });
  return Promise.race([left, followPlan(settings, { gateway, runId, outageMsMax: promptTimeoutMs })]);
}

/** Asked once, and for this run alone. False for an interrupt. */
async function isApproved(): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new Failure('plan_not_approved', 'This plan needs approval, and there is no terminal to ask on. Pass --yes.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const answer = await Promise.race([terminal.question('Run this plan? [y/N] ').catch(() => undefined), closed]);
  terminal.close();
  if (answer === undefined) return false;
  if (/^y(es)?$/i.test(answer.trim())) return true;
  throw new Failure('plan_not_approved', 'The plan was not approved, so nothing was started.');
}
