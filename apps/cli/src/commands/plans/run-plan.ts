import { createInterface } from 'node:readline/promises';
import { planHash, paramsOf } from '#config/plans/read-plan';
import type { Launched, PlanBody, PlanLaunched } from '#contracts/api/http';
import { planWrites } from '#domain/grants';
import type { PlanView } from '#domain/projections/views/plan-view';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { type ChosenServer, launchOnServer } from '../../client/choose-server.js';
import { launchBody } from '../../client/launch-body.js';
import type { Settings } from '../../client/settings.js';
import { printResult, printNotice } from '../../output/print.js';
import { cancelOnSignals, type JobFlags, runJob } from '../job/job.js';
import { admitLocally, type Params } from './admit-locally.js';
import { followPlan } from './follow-plan.js';
import { planCard } from '#domain/projections/views/plan-card';
import { earlierRun, exitCodeOf, printPlan } from './plans.js';
import { type PlanFile, planOfRun, requirePlan } from './saved-plans.js';

const INTERRUPTED = 130;

interface PlanFlags extends JobFlags {
  readonly param?: Params;
  readonly yes?: boolean;
  readonly sandbox?: boolean;
  readonly profile?: string;
}

interface Job extends JobFlags {
  readonly cancelled: AbortSignal;
}

interface Submission extends Pick<PlanBody, 'cwd' | 'resumes' | 'restarts'> {
  readonly file: PlanFile;
  readonly params: Params;
  readonly resumed?: PlanView | undefined;
}

/** Resolves to the exit code. */
export function runPlan(settings: Settings, fileOrName: string, flags: PlanFlags): Promise<number> {
  const { param: params = {} } = flags;
  return submit(settings, flags, () => ({ file: requirePlan(fileOrName), params, cwd: process.cwd() }));
}

/** The plan's file is read again, so that what was changed in it since runs again too. */
export function runPlanAgain(settings: Settings, how: 'resumes' | 'restarts', runOrPlan: string, flags: PlanFlags) {
  return submit(settings, flags, async () => {
    const earlier = await earlierRun(settings, runOrPlan);
    const file = planOfRun(earlier);
    const params = { ...inheritedParams(earlier, file, flags.param), ...flags.param };
    return { file, params, cwd: earlier.cwd, [how]: earlier.runId, resumed: how === 'resumes' ? earlier : undefined };
  });
}

/** The earlier run's parameters that the plan still uses. A secret one must be given again, or commands would run without it. */
function inheritedParams({ params }: PlanView, file: PlanFile, given: Params = {}): Params {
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

function submit(settings: Settings, flags: PlanFlags, find: () => Submission | Promise<Submission>): Promise<number> {
  return runJob(settings, flags, async (launch) => {
    const body = await approvedBody(settings, await find(), flags);
    if (!body) return { exitCode: INTERRUPTED, cancelledBy: 'SIGINT' };
    const cancelled = flags.detach ? new AbortController().signal : cancelledBySignals();
    const { server, launched } = await launch({
      config: body.config,
      outlivesUs: flags.detach ?? process.stdin.isTTY,
      cancelled,
      send: (gateway) => gateway.post('/api/plans', { body }),
    });
    const exitCode = launched ? await afterLaunch(settings, server, launched, { ...flags, cancelled }) : INTERRUPTED;
    return { exitCode, ...(exitCode === INTERRUPTED && { cancelledBy: String(cancelled.reason) }) };
  });
}

/** Shows the plan's card, and asks for approval if it needs that. Undefined if the question was interrupted. */
async function approvedBody(
  settings: Settings,
  { file, params, resumed, ...origin }: Submission,
  { yes, sandbox, profile, detach = false, promptTimeout: promptTimeoutMs }: PlanFlags,
): Promise<PlanBody | undefined> {
  const { path, text, store } = file;
  const { plan, redactor } = admitLocally(settings, file, params, { cwd: origin.cwd, resumed, profile });
  const { machine, env, config } = launchBody(settings);
  const body = {
    machine,
    env,
    config,
    ...origin,
    plan: { path, text },
    params,
    approved: planHash(plan),
    promptTimeoutMs,
    sandbox,
    profile,
  };
  // A plan that was found by name in the repository may be anyone's, so its claim to only read is not trusted.
  const asks = !yes && (store === 'project' || planWrites(plan));
  if (asks && origin.resumes !== undefined) await checkResumable(settings, body);
  process.stderr.write(`${planCard(plan, { path, detached: detach, redactor })}\n\n`);
  return asks && !(await isApproved()) ? undefined : body;
}

/** Only the server knows what is left of a run. Any other refusal comes again at the launch, or is an older server's. */
async function checkResumable(settings: Settings, body: PlanBody): Promise<void> {
  await launchOnServer(settings, {
    config: body.config,
    outlivesUs: process.stdin.isTTY,
    cancelled: new AbortController().signal,
    send: (gateway) => gateway.post('/api/plans', { body: { ...body, approved: undefined, checkOnly: true } }),
  }).catch((error: unknown) => {
    if (['nothing_to_resume', 'plan_running'].includes(Refusal.from(error)?.code ?? '')) throw error;
  });
}

function cancelledBySignals(): AbortSignal {
  const cancel = new AbortController();
  cancelOnSignals(cancel, () => INTERRUPTED);
  // Without a listener, a closed stdout would end the command with exit code 0.
  process.stdout.on('error', () => undefined);
  return cancel.signal;
}

async function afterLaunch(
  settings: Settings,
  server: ChosenServer,
  { runId, notices, adjustments = [] }: Launched & Pick<PlanLaunched, 'adjustments'>,
  job: Job,
): Promise<number> {
  notices.forEach(printNotice);
  // The card could not show what a remote server's config adds.
  if (settings.url !== undefined) adjustments.forEach(printNotice);
  if (job.detach) {
    const hint = `The plan has started, and is not finished. Follow it with: belay plan show ${runId} --follow`;
    printResult(settings.json, { runId, status: 'not_finished' }, runId, hint);
    return 0;
  }
  const ended = await followToTheEnd(settings, server, runId, job);
  if (process.stderr.isTTY) process.stderr.write('\n');
  if (ended) await printPlan(settings, ended);
  return ended && (!job.cancelled.aborted || ended.status === 'completed') ? exitCodeOf(ended) : INTERRUPTED;
}

/** A plan outlives a closed terminal, but not an interrupt or a job that was cancelled. */
function followToTheEnd(
  settings: Settings,
  { gateway, isPrivate }: ChosenServer,
  runId: string,
  { cancelled, promptTimeout = Infinity }: Job,
): Promise<PlanView | undefined> {
  const detached = new Promise<undefined>((resolve) => {
    const stop = () => {
      if (cancelled.reason === 'SIGHUP' && !isPrivate && process.stdin.isTTY) {
        resolve(undefined);
        return;
      }
      gateway.post('/api/runs/{run}/end', { run: runId }).catch((error: unknown) => {
        const refusal = Refusal.from(error);
        if (refusal?.code !== 'run_stale')
          printNotice(`The plan may not have stopped: ${refusal?.message ?? 'the server is gone.'}`);
      });
    };
    if (cancelled.aborted) stop();
    cancelled.addEventListener('abort', stop);
  });
  return Promise.race([detached, followPlan(settings, { gateway, runId, outageMsMax: promptTimeout })]);
}

/** The approval holds for this run alone. False if the question was interrupted; a "no" throws. */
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
