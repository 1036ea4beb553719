import { setTimeout as sleep } from 'node:timers/promises';
import type { PlanView } from '#domain/projections/views/plan-view';
import { Refusal } from '#domain/refusals';
import type { Gateway } from '../../client/gateway.js';
import { openHistory } from '../../client/history.js';
import type { Settings } from '../../client/settings.js';
import { promptNotice } from '../../client/waiting-notices.js';
import { warningsAbout } from '../../output/agent-status.js';
import { printNotice } from '../../output/print.js';
import { workersInWords } from './plan-report.js';
import { ProgressBoard } from './progress-board.js';

const POLL_MS = 200;
/** A service that restarts is no reason to give up on a plan, which goes on without us. */
const UNREACHABLE_MS = 60_000;

export interface Followed {
  readonly gateway: Gateway;
  readonly runId: string;
  /** The plan is ended once its journal has been down for longer than this, or than its wall. Never, unless set. */
  readonly outageMsMax?: number;
}

/** Shows a plan's progress on stderr until it ends. */
export async function followPlan(settings: Settings, followed: Followed): Promise<PlanView> {
  const { gateway, runId, outageMsMax } = followed;
  const board = new ProgressBoard();
  const announced = new Set<string>();
  const printOnce = (message: string, key = message) => {
    if (!announced.has(key)) board.above(() => printNotice(message));
    announced.add(key);
  };
  for (let healthyAt = Date.now(); ;) {
    const plan = await planNow(settings, followed);
    printOnce(`Run ${runId}, with ${workersInWords(plan.budget)}.`);
    board.show(plan);
    const status = await gateway.get('/api/runs/{run}', { run: runId }).catch(() => undefined);
    for (const warning of status?.agents.flatMap(warningsAbout) ?? []) printOnce(warning);
    if (plan.status !== 'not_finished') {
      board.above(() => undefined);
      return plan;
    }
    const asks = plan.tasks.some((task) => task.status === 'waiting');
    const prompts = asks ? await gateway.get('/api/prompts').catch(() => []) : [];
    for (const prompt of prompts.filter((each) => each.runId === runId && !announced.has(each.id))) {
      printOnce(await promptNotice(settings, gateway, prompt), prompt.id);
    }
    // Without its journal the supervisor keeps no limit, and a job would wait for ever.
    if (status?.agents[0]?.frozenBy !== 'audit_unavailable') healthyAt = Date.now();
    else if (outageMsMax !== undefined && Date.now() - healthyAt > Math.min(outageMsMax, plan.budget.wallMs)) {
      await gateway.post('/api/runs/{run}/end', { run: runId });
      throw new Refusal(
        'audit_unavailable',
        "The journal was down for longer than --prompt-timeout or the plan's wall, so the plan was stopped.",
      );
    }
    await sleep(POLL_MS);
  }
}

async function planNow(settings: Settings, { gateway, runId }: Followed): Promise<PlanView> {
  for (const giveUpAt = Date.now() + UNREACHABLE_MS; ;) {
    try {
      return await gateway.get('/api/runs/{run}/plan', { run: runId });
    } catch (error) {
      if (Refusal.from(error)?.code === 'projector_unavailable' && Date.now() < giveUpAt) {
        await sleep(POLL_MS);
        continue;
      }
      // A background server leaves with its last run, which may be before we have seen how that ended.
      const stored = settings.url === undefined ? await (await openHistory(settings)).plan({ run: runId }) : undefined;
      if (!stored || stored.status === 'not_finished') throw error;
      return stored;
    }
  }
}
