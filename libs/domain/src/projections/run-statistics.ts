import { displayLine } from '../redaction/display.js';
import type { Envelope } from '../run/model/envelope.js';
import { isCertain } from '../run/model/finding.js';
import { actionOf, type Prompt, type Run, promptAbout, sessionOf } from '../run/model/state.js';
import type { DecisionCounts, Statistics } from './views/statistics.js';
import type { Projection } from './projection.js';

const HOUR_MS = 3_600_000;
const WAIT_BOUNDS_MS = [5000, 15_000, 60_000, 300_000, 900_000, HOUR_MS, null];
const RULES_MAX = 20;
const PEOPLE_MAX = 100;
const UNCERTAIN_MAX = 100;
const NAME_CHARS = 64;
const NO_DECISIONS: Record<string, number> & DecisionCounts = {
  allowedByPolicy: 0,
  deniedByPolicy: 0,
  allowedByPerson: 0,
  deniedByPerson: 0,
  typed: 0,
};
const ANSWERS = { allow: 'allowed', deny: 'denied', ask: 'typed' } as const;
const PERSON_DECISIONS = { allow: 'allowedByPerson', deny: 'deniedByPerson', ask: 'typed' } as const;

/** What is counted: decisions by their kind, waits by their bucket, rules and each kind of answer by name. */
type Counter = 'decision' | 'wait' | 'rule' | 'timedOut' | (typeof ANSWERS)[keyof typeof ANSWERS];
type Tally = readonly [hour: number, counter: Counter, key: string, count: number];

/** Plain data, so that it can be stored. */
export interface RunFigures {
  readonly tallies: readonly Tally[];
  readonly uncertain: Statistics['uncertain'];
}

/** One run's decisions by the hour, and its uncertain deliveries. It grows with the run's hours, not with its events. */
export class RunStatistics implements Projection, RunFigures {
  private readonly counted = new Map<string, Tally>();
  readonly uncertain: Statistics['uncertain'][number][] = [];

  get tallies(): Tally[] {
    return [...this.counted.values()];
  }

  handle(event: Envelope, before: Run | undefined): void {
    if (event.type === 'DeliverySettled' && event.data.outcome === 'fallback_delivery_uncertain') {
      const { deliveryId, agentId } = event.data;
      this.uncertain.push({ runId: event.runId, deliveryId, agentId, at: event.at, open: true });
    }
    if (event.type === 'DeliveryResolved' || (event.type === 'DeliveryReconciled' && isCertain(event.data.finding))) {
      for (const [index, each] of this.uncertain.entries())
        if (each.deliveryId === event.data.deliveryId) this.uncertain[index] = { ...each, open: false };
    }
    // The person's own answer was counted.
    if (event.type === 'DecisionMade' && event.data.reason === 'already_allowed') return;
    if (before) this.countAnswers(event, before);
  }

  private countAnswers(event: Envelope, before: Run): void {
    const { type, data } = event;
    const count = (counter: Counter, key = '') => {
      const hour = startOfHour(Date.parse(event.at));
      const id = `${hour} ${counter} ${key}`;
      this.counted.set(id, [hour, counter, key, (this.counted.get(id)?.[3] ?? 0) + 1]);
    };
    const countByPolicy = (isAllowed: boolean, rule: string | null) => {
      count('decision', isAllowed ? 'allowedByPolicy' : 'deniedByPolicy');
      if (rule !== null) count('rule', rule);
    };
    const waited = ({ detectedAt }: Prompt) => Date.parse(event.at) - detectedAt;
    const countWait = (prompt: Prompt | undefined) =>
      prompt && count('wait', `${WAIT_BOUNDS_MS.find((bound) => bound !== null && waited(prompt) <= bound) ?? null}`);

    if (type === 'RunEndRequested' && data.reason === 'prompt_timeout') {
      for (const prompt of before.sessions.flatMap(({ prompts }) => prompts)) {
        if (waited(prompt) < (before.promptTimeoutMs ?? 0)) continue;
        count('timedOut');
        countWait(prompt);
      }
    } else if (type === 'ActionReported' && data.gate === 'allowed') countByPolicy(true, data.rule);
    else if (type === 'ApprovalGiven') count('allowed', data.actor.name);
    else if (type === 'DecisionMade' && data.by === 'policy') {
      const call = actionOf(sessionOf(before, data.agentId), promptAbout(before, event)?.actionId);
      // The agent asks about a call that was counted when the policy released it.
      if (call?.gate === 'allowed' && data.decision === 'allow') return;
      countByPolicy(data.decision === 'allow', data.rule);
      if (data.reason !== 'unanswered') return;
      count('timedOut');
      countWait(promptAbout(before, event));
    } else if (type === 'DecisionMade' || type === 'PromptAnsweredAtTerminal') {
      const [decision, prompt] = [type === 'DecisionMade' ? data.decision : 'ask', promptAbout(before, event)];
      count('decision', PERSON_DECISIONS[decision]);
      countWait(prompt);
      // Each of several approvals was counted when it was given.
      if (data.actor && !(decision === 'allow' && prompt?.approvals)) count(ANSWERS[decision], data.actor.name);
    }
  }
}

/** A period is made of whole hours, and includes the current one. */
export function periodStart(now: number, days: number): number {
  return startOfHour(now) - (days * 24 - 1) * HOUR_MS;
}

export function statisticsOf(runs: readonly RunFigures[], since: number, complete: boolean): Statistics {
  const hours = new Map<number, Record<string, number> & DecisionCounts>();
  const totals = new Map<Counter, Map<string, number>>();
  for (const [hour, counter, key, count] of runs.flatMap(({ tallies }) => tallies)) {
    if (hour < since) continue;
    const total = totals.get(counter) ?? new Map<string, number>();
    totals.set(counter, total.set(key, (total.get(key) ?? 0) + count));
    if (counter !== 'decision') continue;
    const counts = hours.get(hour) ?? NO_DECISIONS;
    hours.set(hour, { ...counts, [key]: (counts[key] ?? 0) + count });
  }
  const total = (counter: Counter, key = '') => totals.get(counter)?.get(key) ?? 0;
  const busiest = (...counters: Counter[]) => {
    const sum = (key: string) => counters.reduce((count, counter) => count + total(counter, key), 0);
    const keys = new Set(counters.flatMap((counter) => [...(totals.get(counter)?.keys() ?? [])]));
    return [...keys].sort((one, other) => sum(other) - sum(one) || one.localeCompare(other));
  };
  return {
    hours: [...hours]
      .sort(([one], [other]) => one - other)
      .map(([hour, counts]) => ({ at: new Date(hour).toISOString(), ...counts })),
    waits: WAIT_BOUNDS_MS.map((upToMs) => ({ upToMs, count: total('wait', `${upToMs}`) })),
    timedOut: total('timedOut'),
    rules: busiest('rule')
      .slice(0, RULES_MAX)
      .map((rule) => ({ rule: displayLine(rule, NAME_CHARS), count: total('rule', rule) })),
    people: busiest('allowed', 'denied', 'typed')
      .slice(0, PEOPLE_MAX)
      .map((name) => ({
        name: displayLine(name, NAME_CHARS),
        allowed: total('allowed', name),
        denied: total('denied', name),
        typed: total('typed', name),
      })),
    uncertain: runs
      .flatMap(({ uncertain }) => uncertain.filter(({ at, open }) => open || Date.parse(at) >= since))
      .sort((one, other) => Number(other.open) - Number(one.open) || other.at.localeCompare(one.at))
      .slice(0, UNCERTAIN_MAX),
    complete,
  };
}

function startOfHour(at: number): number {
  return at - (at % HOUR_MS);
}
