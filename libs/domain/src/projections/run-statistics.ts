import { displayLine } from '../redaction/display.js';
import type { Envelope } from '../run/model/envelope.js';
import { isCertain } from '../run/model/finding.js';
import { type Run, promptAbout } from '../run/model/state.js';
import type { DecisionCounts, Statistics } from './views/statistics.js';
import type { Projection } from './projection.js';

const HOUR_MS = 3_600_000;
const WAIT_BOUNDS_MS = [5000, 15_000, 60_000, 300_000, 900_000, HOUR_MS, null];
const RULES_MAX = 20;
const RULE_CHARS = 64;
const UNCERTAIN_MAX = 100;

type DecisionKind = keyof DecisionCounts;

/** What was decided in one hour. */
class HourlyCounts {
  readonly counts = { allowedByPolicy: 0, deniedByPolicy: 0, allowedByPerson: 0, deniedByPerson: 0, typed: 0 };
  /** How many prompts waited for a person, by the upper bound of the wait's bucket. */
  readonly waits = new Map<number | null, number>();
  readonly rules = new Map<string, number>();

  add(other: HourlyCounts): void {
    for (const key of Object.keys(this.counts) as DecisionKind[]) this.counts[key] += other.counts[key];
    for (const [bound, count] of other.waits) increase(this.waits, bound, count);
    for (const [rule, count] of other.rules) increase(this.rules, rule, count);
  }
}

/** One run's decisions by the hour, and its uncertain deliveries. It grows with the run's hours, not with its events. */
export class RunStatistics implements Projection {
  readonly hours = new Map<number, HourlyCounts>();
  readonly uncertain: Statistics['uncertain'][number][] = [];

  handle(event: Envelope, before: Run | undefined): void {
    if (event.type === 'DeliverySettled' && event.data.outcome === 'fallback_delivery_uncertain') {
      const { deliveryId, agentId } = event.data;
      this.uncertain.push({ runId: event.runId, deliveryId, agentId, at: event.at, open: true });
    }
    if (event.type === 'DeliveryResolved' || (event.type === 'DeliveryReconciled' && isCertain(event.data.finding))) {
      for (const [index, each] of this.uncertain.entries())
        if (each.deliveryId === event.data.deliveryId) this.uncertain[index] = { ...each, open: false };
    }
    if (event.type !== 'DecisionMade' && event.type !== 'PromptAnsweredAtTerminal') return;
    // The person's own answer was counted.
    if (event.type === 'DecisionMade' && event.data.reason === 'already_allowed') return;
    const at = Date.parse(event.at);
    const { counts, waits, rules } = countsAt(this.hours, startOfHour(at));
    if (event.type === 'DecisionMade' && event.data.by === 'policy') {
      counts[event.data.decision === 'allow' ? 'allowedByPolicy' : 'deniedByPolicy']++;
      if (event.data.rule !== null) increase(rules, event.data.rule, 1);
      return;
    }
    const decision = event.type === 'DecisionMade' ? event.data.decision : 'ask';
    counts[({ allow: 'allowedByPerson', deny: 'deniedByPerson', ask: 'typed' } as const)[decision]]++;
    const prompt = promptAbout(before, event);
    if (!prompt) return;
    increase(waits, WAIT_BOUNDS_MS.find((bound) => bound !== null && at - prompt.detectedAt <= bound) ?? null, 1);
  }
}

/** A period is made of whole hours, and includes the current one. */
export function periodStart(now: number, days: number): number {
  return startOfHour(now) - (days * 24 - 1) * HOUR_MS;
}

export function statisticsOf(runs: readonly RunStatistics[], since: number, complete: boolean): Statistics {
  const hours = new Map<number, HourlyCounts>();
  const total = new HourlyCounts();
  for (const run of runs) {
    for (const [hour, hourly] of run.hours) {
      if (hour < since) continue;
      countsAt(hours, hour).add(hourly);
      total.add(hourly);
    }
  }
  return {
    hours: [...hours]
      .sort(([one], [other]) => one - other)
      .map(([hour, { counts }]) => ({ at: new Date(hour).toISOString(), ...counts })),
    waits: WAIT_BOUNDS_MS.map((upToMs) => ({ upToMs, count: total.waits.get(upToMs) ?? 0 })),
    rules: [...total.rules]
      .sort(([oneRule, one], [otherRule, other]) => other - one || oneRule.localeCompare(otherRule))
      .slice(0, RULES_MAX)
      .map(([rule, count]) => ({ rule: displayLine(rule, RULE_CHARS), count })),
    uncertain: runs
      .flatMap(({ uncertain }) => uncertain.filter(({ at }) => Date.parse(at) >= since))
      .sort((one, other) => Number(other.open) - Number(one.open) || other.at.localeCompare(one.at))
      .slice(0, UNCERTAIN_MAX),
    complete,
  };
}

function startOfHour(at: number): number {
  return at - (at % HOUR_MS);
}

function countsAt(hours: Map<number, HourlyCounts>, hour: number): HourlyCounts {
  const hourly = hours.get(hour) ?? new HourlyCounts();
  hours.set(hour, hourly);
  return hourly;
}

function increase<Key>(counts: Map<Key, number>, key: Key, by: number): void {
  counts.set(key, (counts.get(key) ?? 0) + by);
}
