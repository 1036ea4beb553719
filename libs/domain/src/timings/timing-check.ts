import type { TimingConflict } from '../run/model/plan.js';
import { claimsIn } from './claimed-timings.js';
import { type Figure, runsTests, timingsIn } from './printed-timings.js';

const TIMINGS_MAX = 20_000;
const CONFLICTS_MAX = 20;
const VALUES_LISTED = 5;

/** Keeps the timings that an agent's test runs printed, and nothing else of their output, to hold its claims against. */
export class TimingCheck {
  private readonly byName = new Map<string, (Figure & { readonly command: string })[]>();
  private count = 0;

  /** A run that was not seen may have printed just what is claimed. */
  constructor(private hasMissedRun = false) {}

  /** `output` is undefined if the agent did not report it. */
  ran(command: string, output: string | undefined): void {
    if (!runsTests(command)) return;
    const timings = timingsIn(output ?? '');
    this.count += timings.length;
    this.hasMissedRun ||= output === undefined || this.count > TIMINGS_MAX;
    if (this.hasMissedRun) return;
    for (const { name, ...figure } of timings) {
      const known = this.byName.get(name) ?? [];
      known.push({ ...figure, command });
      this.byName.set(name, known);
    }
  }

  /** Each name and value once, in the order in which the message has them. */
  conflictsWith(message: string): TimingConflict[] {
    if (this.hasMissedRun || this.count === 0) return [];
    const conflicts = new Map<string, TimingConflict>();
    for (const claim of claimsIn(message, new Set(this.byName.keys()))) {
      const { name, ms: claimedMs } = claim;
      const printed = this.byName.get(name) ?? [];
      if (!printed.every((figure) => areAtOdds(claim, figure))) continue;
      const [command = null, another] = new Set(printed.map((each) => each.command));
      const printedMs = [...new Set(printed.map(({ ms }) => ms))].slice(0, VALUES_LISTED);
      conflicts.set(`${name} ${claimedMs}`, {
        name,
        claimedMs,
        printedMs,
        command: another === undefined ? command : null,
      });
    }
    return [...conflicts.values()].slice(0, CONFLICTS_MAX);
  }
}

/** More than half away, and by more than the rounding of the two can explain. */
function areAtOdds(claimed: Figure, printed: Figure): boolean {
  return Math.abs(claimed.ms - printed.ms) > Math.max(printed.ms, claimed.stepMs + printed.stepMs) / 2;
}
