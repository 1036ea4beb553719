import { UsageEntries } from '#domain/projections/usage-entries';
import { usageReport } from '#domain/projections/views/usage-report';
import { runSnapshot } from '#domain/projections/views/views';

const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const tokensOf = (models) => sum(models.map(({ inputTokens }) => inputTokens));

/** A fake agent takes a reply of its model. It may report that twice, or a part of it first. */
export function spend(agent) {
  const { chance } = agent.world;
  const inputTokens = chance.between(2, 100);
  const none = { outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, costMicros: null };
  const reply = { id: String(agent.tokens), model: chance.pick(['large', 'small']), requests: 1, inputTokens, ...none };
  const reports = chance.pick([[reply], [reply], [reply, reply], [{ ...reply, inputTokens: 1 }, reply]]);
  agent.tokens += inputTokens;
  for (const report of reports) agent.tell(({ usage }) => usage.spent([report]));
}

/** Holds the journal's usage against what the agents really spent, and a plan's launches against its limits. */
export class SpendWitness {
  /** By agent, then by process. */
  #processes = new Map();
  #entries = new UsageEntries();

  constructor(must) {
    this.must = must;
  }

  spawned(agent) {
    if (!this.#processes.has(agent.agentId)) this.#processes.set(agent.agentId, new Map());
    this.#processes.get(agent.agentId).set(agent.number, { agent, journaled: 0 });
  }

  book(event, before, after) {
    const { type, data } = event;
    const process = this.#processes.get(data.agentId)?.get(data.process);
    this.#entries.handle(event, before);
    if (type === 'UsageReported') {
      process.journaled = tokensOf(data.models);
      this.must(process.journaled <= process.agent.tokens, `usage of ${data.agentId} was counted twice`);
    }
    if (type === 'ProcessExited' && data.reason === 'process_exit' && process)
      this.must(process.journaled === process.agent.tokens, `usage of ${data.agentId} was lost`);
    if (type === 'TaskDispatched') this.#dispatched(data.agentId, after.plan);
    if (type !== 'RunEnded') return;
    const spent = this.#spentBy([...this.#processes.keys()]);
    const totals = [runSnapshot(after).usage, usageReport(this.#entries.all, { by: 'run' }).total];
    this.must(
      totals.every(({ inputTokens }) => (inputTokens ?? 0) === spent),
      "the run's total is not the sum of its processes",
    );
  }

  #spentBy(ids) {
    return sum(ids.flatMap((id) => [...(this.#processes.get(id)?.values() ?? [])].map(({ journaled }) => journaled)));
  }

  #dispatched(id, { tasks, budget: { maxTokens = Infinity, maxTokensPerTask = Infinity } }) {
    const agents = tasks.filter(({ kind }) => kind !== 'command');
    const task = agents.find((each) => each.id === id);
    if (!task) return;
    this.must(this.#spentBy([id]) < maxTokensPerTask, `task ${id} started past its limit`);
    // A task that is kept from an earlier run has no share, unless its work is sent back.
    if (maxTokens === Infinity || agents.some(({ kept }) => kept)) return;
    const later = agents.filter(({ dependsOn }) => dependsOn.length > 0);
    const reserve = Math.floor((maxTokens * later.length) / agents.length);
    const [byAll, byLater] = [agents, later].map((some) => this.#spentBy(some.map((each) => each.id)));
    const hasRoom = later.includes(task)
      ? byLater < reserve || byAll < maxTokens
      : byAll < maxTokens && byAll - byLater < maxTokens - reserve;
    this.must(hasRoom, `task ${id} started past its limit`);
  }
}
