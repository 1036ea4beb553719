import type { PlanView } from '#domain/projections/views/plan-view';
import { printNotice } from '../../output/print.js';
import { taskLines } from './plan-report.js';

/** A plan's progress on stderr: redrawn in place on a terminal, and else a line for each change. */
export class ProgressBoard {
  private drawnRows = 0;
  private readonly states = new Map<string, string>();
  private wasPaused = false;

  show(plan: PlanView): void {
    const { stderr } = process;
    if (plan.paused !== this.wasPaused && plan.status === 'not_finished') {
      this.clear();
      printNotice(plan.paused ? 'Paused. Running tasks carry on.' : 'No longer paused.');
    }
    this.wasPaused = plan.paused;
    if (stderr.isTTY && plan.tasks.length < stderr.rows - 2) return this.draw(['', ...taskLines(plan.tasks)]);
    const changed = plan.tasks.filter(
      ({ id, status, attempts, round }) =>
        (this.states.get(id) ?? `queued 0 ${round}`) !== `${status} ${attempts} ${round}`,
    );
    for (const { id, status, attempts, round } of changed) this.states.set(id, `${status} ${attempts} ${round}`);
    this.clear();
    for (const line of taskLines(changed, plan.tasks)) stderr.write(`${line}\n`);
  }

  /** Call this before printing anything else, or the next drawing would write over it. */
  clear(): void {
    if (this.drawnRows > 0) process.stderr.write(`\x1b[${this.drawnRows}F\x1b[J`);
    this.drawnRows = 0;
  }

  /** With wrapping off, so that each line is one row. */
  private draw(lines: readonly string[]): void {
    const up = this.drawnRows > 0 ? `\x1b[${this.drawnRows}F` : '';
    process.stderr.write(`${up}\x1b[?7l${lines.map((line) => `\x1b[2K${line}\n`).join('')}\x1b[?7h`);
    this.drawnRows = lines.length;
  }
}
