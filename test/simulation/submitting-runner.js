import { supervisorService } from '#contracts/messages/supervisor';
import { Life } from './time.js';

const LEDGER = { id: 'ledger', boot: 'boot' };
const APPROVAL = { kind: 'other', summary: 'Run it?', subject: 'Plan', toolCall: null };
const ASKED = { exact: true, risk: 'low', choices: ['allow', 'deny'], takesText: false, screenDisagrees: false };

export const manifestOf = (ids) => ({ agents: ids.map((agentId) => ({ agentId })), hooks: [] });

/**
 * Stands in for a runner whose agents all submit plans, and keep to no rule: they skip approvals, use one twice, ask
 * for too much and take results again. Some of its requests stand for another runner's. So whatever holds is the supervisor's doing.
 */
export class SubmittingRunner {
  runs = new Map();
  #prompts = 0;
  #nonces = new Set();

  constructor(world) {
    this.world = world;
    this.life = new Life(world.time);
    this.supervisor = world.bus.link(this.life, supervisorService('any'), () => world.anySupervisor());
  }

  get isQuiet() {
    return [...this.runs.values()].every(({ alive }) => alive.size === 0);
  }

  async prepare({ runId, plan }) {
    const fresh = { hosting: `hosting-${runId}`, epoch: 0, outageAt: null, claimedAt: this.life.now() };
    if (!this.runs.has(runId))
      this.runs.set(runId, { ...fresh, runId, facts: [], first: 1, alive: new Map(), launched: new Set() });
    const agents = plan.agents.map(({ agentId }) => ({
      agentId,
      name: agentId,
      adapter: 'claude',
      command: '',
      cwd: '/',
    }));
    return { hosting: { id: fresh.hosting, ledger: LEDGER }, agents };
  }

  async census({ claims }) {
    for (const { runId, epoch, outageAt } of claims) {
      const run = this.runs.get(runId);
      if (run?.epoch <= epoch)
        Object.assign(run, { epoch, outageAt: outageAt ?? run.outageAt, claimedAt: this.life.now() });
    }
    return Array.from(this.runs.values(), ({ runId, hosting, epoch, outageAt, claimedAt }) => {
      return { runId, hosting, epoch, outageAt, deliverySeq: 0, unclaimedMs: this.life.now() - claimedAt };
    });
  }

  async launch({ runId, agentId, process }) {
    const { chance } = this.world;
    const run = this.runs.get(runId);
    if (!run || run.launched.has(`${agentId} ${process}`)) return;
    run.launched.add(`${agentId} ${process}`);
    const agent = { run, agentId, process, plans: [], promptId: null };
    run.alive.set(agentId, agent);
    this.#report(run, { type: 'Started', agentId, process, pid: 1, warnings: [], recording: null });
    if (agentId !== 'root' && chance.odds(0.6))
      this.life.after(chance.between(0, 4000), () => this.#exit(agent, false));
    this.#goOn(agent);
  }

  async stop({ runId, agentId, process }) {
    const run = this.runs.get(runId);
    const agent = run?.alive.get(agentId);
    if (agent) this.#exit(agent, true);
    else if (run && !run.launched.has(`${agentId} ${process}`)) {
      run.launched.add(`${agentId} ${process}`);
      this.#report(run, { type: 'NotStarted', agentId, process, message: 'It was stopped first.' });
    }
    return true;
  }

  async keepOutput({ runId, agentId, process }) {
    const run = this.runs.get(runId);
    if (run) this.#report(run, { type: 'OutputKept', agentId, process, chars: 0, problem: null });
  }

  async release({ runId }) {
    if (this.runs.get(runId)?.alive.size === 0) this.runs.delete(runId);
  }

  evict = (order) => this.release(order);
  isSubmitting = async ({ nonce }) => this.#nonces.has(nonce);
  furnish = async () => '/outputs';
  write = async () => ({ verdict: 'written' });
  inquire = this.write;
  lastSeen = async () => ({ deliverySeq: 0 });

  #goOn(agent) {
    const { chance } = this.world;
    this.life.after(chance.between(50, 2500), () => {
      if (agent.run.alive.get(agent.agentId) !== agent || this.world.healed) return;
      this.#act(agent).catch(() => undefined);
      this.#goOn(agent);
    });
  }

  async #act(agent) {
    const { chance, witness, launchesMax } = this.world;
    const { run, agentId, process, plans, promptId } = agent;
    const from = { runId: run.runId, hosting: run.hosting, agentId };
    const roll = chance.between(1, 100);
    if (roll <= 20) return this.#askApproval(agent);
    if (roll <= 55 || plans.length === 0) {
      const plan = somePlan(chance);
      const manifest = manifestOf(plan.tasks.map(({ id }) => id));
      const [nonce, isForged] = [chance.token(8), chance.odds(0.1)];
      if (!isForged) this.#nonces.add(nonce);
      const request = {
        process,
        nonce,
        callId: isForged ? `forged ${nonce}` : nonce,
        plan,
        manifest,
        launchesMax,
        approvesEvery: false,
        promptId,
      };
      return plans.push(
        (await this.supervisor.submitPlan({ ...from, ...request, expiresAt: this.life.now() + 8000 })).planRunId,
      );
    }
    const of = { ...from, planRunId: chance.pick(plans) };
    if (roll <= 62) return this.supervisor.stopSubmittedPlan(of);
    if (roll <= 70) return this.supervisor.submittedPlan(of);
    if ((await this.supervisor.deliverSubmittedPlan(of)).isFirst) witness.delivered(of.planRunId);
  }

  #askApproval(agent) {
    const { run, agentId, process } = agent;
    const promptId = (agent.promptId = `${run.runId}-${++this.#prompts}`);
    const asked = { question: { ...APPROVAL, ...ASKED, approvesPlan: true }, shown: APPROVAL, signature: promptId };
    const seen = { surroundings: { cwd: '/', paths: {} }, seenAt: this.life.now(), recordedAtMs: null, guardMs: 0 };
    this.#report(run, {
      type: 'PromptOpened',
      agentId,
      process,
      promptId,
      ...asked,
      ...seen,
      notTakenOf: null,
      held: true,
    });
  }

  #exit(agent, signalled) {
    const { run, agentId, process } = agent;
    if (run.alive.get(agentId) !== agent) return;
    run.alive.delete(agentId);
    this.#report(run, { type: 'Exited', agentId, process, exitCode: 0, signal: null, signalled });
  }

  #report(run, fact) {
    if (run.facts.push(fact) === 1) void this.#send(run);
  }

  async #send(run) {
    while (run.facts.length > 0 && this.runs.get(run.runId) === run) {
      const { runId, hosting, epoch, first } = run;
      const facts = [...run.facts];
      const taken = await this.supervisor.facts({ runId, hosting, epoch, first, facts }).catch(() => undefined);
      if (taken) {
        run.epoch = Math.max(run.epoch, taken.epoch);
        run.first += run.facts.splice(0, facts.length).length;
      } else await new Promise((resolve) => this.life.after(200, resolve));
    }
  }
}

function somePlan(chance) {
  const grants = chance.pick([['read'], ['read'], ['read', 'mcp']]);
  const tasks = [...'abc'].slice(0, chance.between(1, 3)).map((id) => {
    return { id, dependsOn: [], needs: 'all', grants, retrySafe: false, kind: 'agent', identity: id, kept: false };
  });
  const budget = { workers: 2, requestedWorkers: 2, wallMs: 3_600_000, stallMs: 3000, retries: 0, launches: 200 };
  const nowhere = { source: 'an agent', cwd: '/', base: null, isolation: null, resumes: null };
  return { name: 'plan', description: '', hash: '', params: {}, budget, tasks, ...nowhere };
}
