import { setTimeout as sleep } from 'node:timers/promises';
import type { PlanView } from '#domain/projections/views/plan-view';
import { Refusal } from '#domain/refusals';
import { retry } from '#platform/retry';
import { optional } from '../../client/best-effort.js';
import type { Gateway } from '../../client/gateway.js';
import { openHistory } from '../../client/history.js';
import type { Settings } from '../../client/settings.js';
import { promptNotice, waitingPrompts } from '../../client/waiting-notices.js';
import { warningsAbout } from '../../output/agent-status.js';
import { printNotice } from '../../output/print.js';
import { workersInWords } from './plan-report.js';
import { ProgressBoard } from './progress-board.js';

const POLL_MS = 200;
/** How long to wait for a projector that is restarting. The plan goes on meanwhile. */
const UNREACHABLE_MS = 60_000;

export interface Followed {
  readonly gateway: Gateway;
  readonly runId: string;
  /** If set, the plan is stopped once its journal has been down for longer than this or the plan's time limit. */
  readonly outageMsMax?: number;
}

/** Shows a plan's progress on stderr until it ends. */
export async function followPlan(settings: Settings, followed: Followed): Promise<PlanView> {
  const { gateway, runId, outageMsMax } = followed;
  const board = new ProgressBoard();
  const announced = new Set<string>();
  const printOnce = (message: string, key = message) => {
    if (announced.has(key)) return;
    announced.add(key);
    board.clear();
    printNotice(message);
  };
  for (let healthyAt = Date.now(); ;) {
    const plan = await planNow(settings, followed);
    printOnce(`Run ${runId}, with ${workersInWords(plan.budget)}.`);
    board.show(plan);
    const status = await gateway.get('/api/runs/{run}', { run: runId }).catch(optional("Reading the run's status"));
    for (const warning of status?.agents.flatMap(warningsAbout) ?? []) printOnce(warning);
    if (plan.status !== 'not_finished') {
      board.clear();
      return plan;
    }
    const prompts = plan.tasks.some((task) => task.status === 'waiting') ? await waitingPrompts(gateway, runId) : [];
    for (const prompt of prompts.filter(({ id }) => !announced.has(id))) {
      printOnce(await promptNotice(settings, gateway, prompt), prompt.id);
    }
    // Without its journal the supervisor enforces no limit, and a job would wait for ever.
    if (status?.agents[0]?.frozenBy !== 'audit_unavailable') healthyAt = Date.now();
    else if (outageMsMax !== undefined && Date.now() - healthyAt > Math.min(outageMsMax, plan.budget.wallMs)) {
      await gateway.post('/api/runs/{run}/end', { run: runId });
      throw new Refusal(
        'audit_unavailable',
        "The journal was down for longer than --prompt-timeout or the plan's max_wall_seconds, so the plan was stopped.",
      );
    }
    await sleep(POLL_MS);
  }
}

async function planNow(settings: Settings, { gateway, runId }: Followed): Promise<PlanView> {
  try {
    return await retry(() => gateway.get('/api/runs/{run}/plan', { run: runId }), {
      what: "reading the plan's progress",
      forMs: UNREACHABLE_MS,
      everyMs: POLL_MS,
      finishLastTry: true,
      retryIf: (error) => Refusal.from(error)?.code === 'projector_unavailable',
    });
  } catch (error) {
    // A background server stops with its last run, perhaps before the end was seen here.
    const stored = settings.url === undefined ? await (await openHistory(settings)).plan({ run: runId }) : undefined;
    if (!stored || stored.status === 'not_finished') throw error;
    return stored;
  }
}
