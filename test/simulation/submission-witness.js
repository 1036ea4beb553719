import { planWrites } from '#domain/grants';
import { replay } from '#domain/run/evolve/evolve';

/** Checks what is promised of the plans that agents submit, across all the runs of one journal. */
export class SubmissionWitness {
  runs = new Map();
  counts = {};
  #submitted = new Map();
  #calls = new Set();
  /** The prompts that a person has allowed, until a plan has used one. */
  #allowed = new Set();
  #delivered = new Set();
  #launches = 0;

  constructor(world) {
    this.world = world;
  }

  get live() {
    return [...this.runs.values()].filter(({ endedAt }) => endedAt === null);
  }

  stored(events) {
    for (const event of events.map(({ body }) => JSON.parse(body))) {
      this.world.trace(`${event.runId} ${event.type} ${JSON.stringify(event.data).slice(0, 200)}`);
      this.#check(event);
      this.runs.set(event.runId, replay(this.runs.get(event.runId), event));
    }
  }

  delivered(planRunId) {
    if (this.#delivered.has(planRunId)) this.world.fail(`the result of ${planRunId} was delivered twice`);
    this.#delivered.add(planRunId);
  }

  #check({ runId, type, data }) {
    const { world } = this;
    if (type.includes('Submitted')) this.#count(type);
    if (type === 'DecisionMade' && data.decision === 'allow') {
      if (data.by !== 'human') world.fail('the policy approved a plan');
      this.#allowed.add(data.promptId);
    } else if (type === 'PlanSubmitted') {
      if (data.callId.startsWith('forged')) world.fail("a plan came from another runner than the run's");
      if (this.#calls.has(data.callId)) world.fail('one call submitted two plans');
      this.#calls.add(data.callId);
      this.#submitted.set(data.planRunId, { runId, isApproved: this.#allowed.delete(data.approval?.promptId) });
    } else if (type === 'RunStarted' && data.plan) this.#started(runId, data.plan);
    else if (type === 'TaskDispatched' && ++this.#launches > world.launchesMax)
      world.fail(`plans launched more than ${world.launchesMax} tasks between them`);
    else if (type === 'RunEnded' && data.reason.includes('submitter')) this.#count(data.reason);
  }

  #started(runId, plan) {
    const { world } = this;
    const submitted = this.#submitted.get(runId);
    if (submitted?.runId !== plan.submitter.runId) world.fail(`${runId} started before its submission was durable`);
    if (planWrites(plan)) this.#count('approved plan');
    if (planWrites(plan) && !submitted?.isApproved) world.fail(`${runId} writes, with no approval of its own`);
    if (plan.submitter.depth > 1) this.#count('nested plan');
  }

  #count(name) {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }
}
