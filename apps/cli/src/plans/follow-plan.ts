import { setTimeout as sleep } from 'node:timers/promises';
import type { RunStatus } from '#contracts/services/projector';
import type { PlanView } from '#domain/plan/view';
import { Refusal } from '#domain/refusals';
import type { PromptView } from '#domain/views/views';
import { type Gateway, route } from '../client/gateway.js';
import { tell } from '../output/print.js';
import { promptCard } from '../output/prompt-card.js';
import { taskLines, workersInWords } from './plan-report.js';

const POLL_MS = 200;
/** A service that restarts is no reason to give up on a plan, which goes on without us. */
const UNREACHABLE_MS = 60_000;

/** Shows a plan's progress on stderr until it ends: redrawn in place on a terminal, and else a line for each change. */
export async function followPlan(
  gateway: Gateway,
  runId: string,
  whereToAnswer: (promptId: string) => string,
): Promise<PlanView> {
  const board = new Board();
  const told = new Set<string>();
  const tellOnce = (key: string, message: string) => {
    if (!told.has(key)) board.above(() => tell(message));
    told.add(key);
  };
  for (let reachedAt = Date.now(); ; await sleep(POLL_MS)) {
    const plan = await gateway.get<PlanView>(route`/api/runs/${runId}/plan`).catch((error: unknown) => {
      const isPassing =
        Refusal.from(error)?.code === 'projector_unavailable' && Date.now() - reachedAt < UNREACHABLE_MS;
      if (!isPassing) throw error;
    });
    if (!plan) continue;
    reachedAt = Date.now();
    tellOnce('start', `Run ${runId}, with ${workersInWords(plan.budget)}.`);
    board.show(plan);
    if (plan.status !== 'not_finished') {
      board.above(() => undefined);
      return plan;
    }
    const asks = plan.tasks.some(({ status }) => status === 'waiting');
    const prompts = asks ? await gateway.get<PromptView[]>('/api/prompts').catch(() => []) : [];
    for (const prompt of prompts.filter((each) => each.runId === runId)) {
      tellOnce(
        prompt.id,
        `A prompt waits for a person, who can answer it at ${whereToAnswer(prompt.id)}\n${promptCard(prompt)}`,
      );
    }
    const status = await gateway.get<RunStatus>(route`/api/runs/${runId}`).catch(() => undefined);
    for (const { agentId, process, frozenBy, notes } of status?.agents ?? []) {
      if (frozenBy)
        tellOnce(
          `${frozenBy} ${frozenBy === 'audit_unavailable' ? '' : agentId}`,
          `${agentId}: ${new Refusal(frozenBy).message}`,
        );
      for (const note of notes) tellOnce(`${agentId} ${process} ${note}`, `${agentId}: ${note}`);
    }
  }
}

class Board {
  private drawnRows = 0;
  private readonly states = new Map<string, string>();
  private wasPaused = false;

  show(plan: PlanView): void {
    const { stderr } = process;
    if (plan.paused !== this.wasPaused && plan.status === 'not_finished') {
      this.above(() => tell(plan.paused ? 'Paused. Running tasks carry on.' : 'No longer paused.'));
    }
    this.wasPaused = plan.paused;
    if (stderr.isTTY && plan.tasks.length < stderr.rows - 1) return this.draw(taskLines(plan.tasks));
    const changed = plan.tasks.filter(
      ({ id, status, attempts }) => (this.states.get(id) ?? 'queued 0') !== `${status} ${attempts}`,
    );
    for (const { id, status, attempts } of changed) this.states.set(id, `${status} ${attempts}`);
    this.above(() => taskLines(changed, plan.tasks).forEach((line) => stderr.write(`${line}\n`)));
  }

  /** Clears the board, so that what is printed stays. */
  above(print: () => void): void {
    if (this.drawnRows > 0) process.stderr.write(`\x1b[${this.drawnRows}F\x1b[J`);
    this.drawnRows = 0;
    print();
  }

  /** With wrapping off, so that each line is one row. */
  private draw(lines: readonly string[]): void {
    const up = this.drawnRows > 0 ? `\x1b[${this.drawnRows}F` : '';
    process.stderr.write(`${up}\x1b[?7l${lines.map((line) => `\x1b[2K${line}\n`).join('')}\x1b[?7h`);
    this.drawnRows = lines.length;
  }
}
