import { planHash, paramsOf } from '#config/plans/read-plan';
import { PAGE_ITEMS_MAX } from '#domain/limits';
import type { PlanView } from '#domain/projections/views/plan-view';
import { PIN_TRIAL } from '#domain/run/model/plan';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { openHistory } from '../../client/history.js';
import { askOwningServer } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { printResult } from '../../output/print.js';
import { printList } from '../../output/table.js';
import { admitLocally, type Params } from './admit-locally.js';
import { followPlan } from './follow-plan.js';
import { lastLinesOfFailed, lastWordsOf } from './last-lines.js';
import { planCard } from '#domain/projections/views/plan-card';
import { planReport } from './plan-report.js';
import { findPlan, PLAN_NAME, requirePlan, savedPlans, savePlan } from './saved-plans.js';

const DID_NOT_COMPLETE = 4;

export function exitCodeOf({ status }: PlanView): number {
  return status === 'completed' ? 0 : DID_NOT_COMPLETE;
}

export async function printPlan(settings: Settings, plan: PlanView): Promise<void> {
  const lastLines = await lastLinesOfFailed(settings, plan);
  if (settings.json && lastLines) process.stderr.write(`${lastLines}\n`);
  const lastWords = await lastWordsOf(settings, plan);
  printResult(
    settings.json,
    { ...plan, lastWords },
    [lastLines, planReport(plan, lastWords)].filter(Boolean).join('\n\n'),
  );
}

/** A run's report, or the card of a plan that has not run. Resolves to the exit code. */
export async function showPlan(
  settings: Settings,
  runOrPlan: string,
  flags: { param?: Params; follow?: true; profile?: string },
) {
  const { param: params = {}, follow, profile } = flags;
  const file = namedPlan(runOrPlan);
  if (file && !follow) {
    const { plan, redactor } = admitLocally(settings, file, params, { profile });
    const tasks = plan.tasks.map(({ id, dependsOn, needs, grants }) => ({ id, dependsOn, needs, grants }));
    const card = planCard(plan, { path: file.path, detached: false, redactor, whole: true });
    const result = { name: plan.name, source: file.path, hash: planHash(plan), budget: plan.budget, tasks };
    printResult(settings.json, result, card);
    return 0;
  }
  const plan = await earlierRun(settings, runOrPlan);
  const { runId } = plan;
  const ended =
    follow && plan.status === 'not_finished'
      ? await askOwningServer(settings, async (gateway) => {
          await gateway.get('/api/runs/{run}', { run: runId });
          return followPlan(settings, { gateway, runId });
        })
      : plan;
  await printPlan(settings, ended);
  return follow ? exitCodeOf(ended) : 0;
}

/** The run that is named, or the latest of the plan that is named. Here `last` is the last run of any plan. */
export async function earlierRun(settings: Settings, runOrPlan: string): Promise<PlanView> {
  const history = await openHistory(settings);
  const file = namedPlan(runOrPlan);
  if (!file && runOrPlan !== 'last') return history.plan({ run: runOrPlan });
  for (const { runId } of (await history.runs({ limit: PAGE_ITEMS_MAX })).filter(({ plan }) => plan)) {
    const plan = await history.plan({ run: runId });
    if (file ? plan.source === file.path && plan.cwd === process.cwd() : plan.source !== PIN_TRIAL) return plan;
  }
  throw new Refusal(
    'run_unknown',
    `${file ? `${file.path} has not been run in this folder` : 'No plan has been run yet'}. Start it with \`belay plan run\`.`,
  );
}

export async function controlPlan(settings: Settings, action: 'pause' | 'unpause' | 'stop', runOrPlan: string) {
  const { runId, status } = await earlierRun(settings, runOrPlan);
  if (status !== 'not_finished') throw new Refusal('run_stale', `Run ${runId} has ended already (${status}).`);
  const receipt = await askOwningServer(settings, (gateway) =>
    gateway.post(`/api/runs/{run}/${action === 'stop' ? 'end' : action}`, { run: runId }),
  );
  const words = {
    pause: `Paused run ${runId}. No new task starts, and those that are running carry on.`,
    unpause: `Run ${runId} goes on.`,
    stop: `Stopped run ${runId}. Its running and waiting tasks are cancelled.`,
  }[action];
  printResult(settings.json, { ...receipt, message: words }, words);
}

export async function listPlans(settings: Settings): Promise<void> {
  await printList(settings.json, savedPlans(), 'No plan is saved.', {
    NAME: ({ name }) => name,
    STORE: ({ store, shadowed }) => (shadowed ? `${store} (shadowed)` : store),
    FILE: ({ path }) => path,
  });
}

/** The plan is checked here with dummy values for its parameters, and again whenever it is run. */
export function savePlanFile(
  settings: Settings,
  file: string,
  options: { name?: string; user?: boolean; replace?: boolean },
): void {
  const found = requirePlan(file);
  const { plan } = admitLocally(settings, found, Object.fromEntries(paramsOf(found).map((name) => [name, name])));
  const name = options.name ?? plan.name;
  if (!PLAN_NAME.test(name) || name === 'last')
    throw new Failure(
      'usage',
      'A saved plan has a name of 1 to 64 letters, digits, _ and -, other than "last". Give one with --name.',
    );
  const saved = savePlan(name, found.text, options.user ? 'user' : 'project', options.replace ?? false);
  printResult(settings.json, { name, path: saved }, `Saved ${saved}. Run it with: belay plan run ${name}`);
}

function namedPlan(runOrPlan: string) {
  if (runOrPlan === 'last') return undefined;
  return PLAN_NAME.test(runOrPlan) ? findPlan(runOrPlan) : requirePlan(runOrPlan);
}
