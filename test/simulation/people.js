import { readConfig } from '#config/read-config';
import { supervisorService } from '#contracts/messages/supervisor';
import { isAlive } from '#domain/run/model/state';
import { isDenyOnly } from '#domain/run/prompts/answerable';
import { GATE_AND_ADVISORY_HOOKS } from './gate-hooks.js';
import { someHooks, somePlan } from './plans.js';
import { Life } from './time.js';
import { TYPED } from './witness.js';

const OPERATORS = ['ann', 'bo'].map((name) => ({ name, role: 'operator', connection: name }));
const VIEWER = { name: 'cy', role: 'viewer', connection: 'cy' };

const RULES = [
  { name: 'safe', match: { questions: ['safe *'] }, action: 'allow' },
  { name: 'bad', match: { questions: ['bad *'] }, action: 'deny' },
  { name: 'usual', match: { questions: ['menu *'] }, action: 'allow', choose: 'c' },
  { name: 'careful', match: { questions: ['careful *'] }, action: 'ask' },
  { name: 'safe hosts', match: { hosts: ['safe.test'] }, action: 'allow' },
  { name: 'bad hosts', match: { hosts: ['bad.test'] }, action: 'deny' },
];
const TWO_PEOPLE = { name: 'risky', match: { questions: ['risky *'] }, action: 'ask', approvals: 2 };
const POLICIES = [
  { rules: RULES },
  {},
  { max_consecutive_auto_decisions: 3 },
  { unasked: 'ask', require_gate: true },
  { rate_limit_per_minute: 8 },
  { unanswered: { after: '3s', action: 'deny' } },
].map(
  (limits) =>
    readConfig(JSON.stringify({ policies: { rules: [...RULES, TWO_PEOPLE], ...limits } }), '/policy.yaml').policy,
);

/** Whoever is on the far side of the gateway. They act on views that may be out of date, and get in each other's way. */
export class People {
  #typed = 0;
  #hooks;

  constructor(world) {
    this.world = world;
    this.supervisor = world.bus.link(new Life(world.time), supervisorService('any'), () => world.anySupervisor(), {
      repeats: false,
    });
  }

  /** Of a few agents, or of a plan. Either may have hooks. */
  startRun(isPlan) {
    const { chance } = this.world;
    const record = isPlan ? somePlan(chance) : undefined;
    this.#hooks = chance.odds(isPlan ? 0.7 : 0.25) ? someHooks(chance) : [];
    if (chance.odds(0.25)) this.#hooks.push(...GATE_AND_ADVISORY_HOOKS);
    const policies = { policy: this.world.chance.pick(POLICIES), tightened: [] };
    const request = {
      actor: OPERATORS[0],
      runnerId: 'main',
      plan: record
        ? planOfTasks(record, this.#hooks)
        : this.world.isOnce
          ? plan(['a'], this.#hooks, { adapter: 'claude', once: true })
          : plan(['a', 'b', 'c'].slice(0, chance.between(1, 3)), this.#hooks),
      execution: record && { record, isNewTree: false },
      policies,
      promptTimeoutMs: null,
      expiresAt: Infinity,
    };
    this.#ask('startRun', request);
  }

  meddle() {
    const { chance, witness } = this.world;
    const run = witness.states[Math.max(1, witness.states.length - 1 - chance.pick([0, 0, 0, 0, 2, 10]))];
    const { agent, prompts, uncertainDeliveries } = chance.pick(run.sessions);
    const prompt = prompts.length > 0 ? chance.pick(prompts) : undefined;
    const { agentId } = agent;
    const actor = chance.odds(0.03) ? VIEWER : chance.pick(OPERATORS);
    const roll = chance.between(1, 100);
    if (this.world.isRunnerAway && this.world.faulty('givingUp')) this.#command({ type: 'Abandon', actor });
    else if (run.plan && chance.odds(0.04))
      this.#command({ type: chance.pick(['Pause', 'Unpause', 'Unpause']), actor });
    else if (run.remembered.length > 0 && chance.odds(0.04)) this.#forget(actor, chance.pick(run.remembered));
    else if (roll <= 45 && prompt) {
      const options = chance.pick([[1], [2], [3], ['e'], [1, 'd'], []]);
      const usual = [{ choice: 'allow' }, { choice: 'deny' }, { text: this.#text() }];
      const answer = chance.odds(prompt.menu ? 0.9 : 0.02) ? { options } : chance.pick(usual);
      const remember = answer.choice === 'allow' && chance.odds(0.4) ? chance.pick(['run', 'project']) : undefined;
      for (const by of chance.odds(0.3) ? OPERATORS : [actor])
        this.#command({ type: 'Answer', actor: by, promptId: prompt.id, answer, remember });
    } else if (roll <= 55) this.#command({ type: 'SendLine', actor, agentId, text: this.#text() });
    else if (roll <= 70) this.#type(actor, agentId, chance.odds(0.5), chance.odds(0.8));
    else if (roll <= 80)
      this.#command({ type: chance.pick(['HoldHand', 'RenewHand', 'ReleaseHand', 'ReleaseHand']), actor, agentId });
    else if (roll <= 82) this.#command({ type: chance.pick(['Stop', 'Restart']), actor, agentId });
    else if (roll <= 90)
      this.#command({ type: 'Start', actor, agentId }, chance.odds(0.8) ? plan([agentId], this.#hooks) : undefined);
    else if (roll <= 95 && uncertainDeliveries[0])
      this.#command({ type: 'Resolve', actor, deliveryId: uncertainDeliveries[0].delivery.id, as: 'written' });
    else if (roll <= 98) this.#command({ type: 'Thaw', actor });
    else if (roll === 99) this.#command({ type: 'ReloadPolicy', actor, policy: chance.pick(POLICIES), tightened: [] });
    else if (chance.odds(0.1)) this.#command({ type: 'End', actor });
  }

  /** Whoever holds a terminal may be typing just as a dialog appears. */
  typeAhead(agentId) {
    const { chance, witness, healed } = this.world;
    const hand = witness.run.sessions.find(({ agent }) => agent.agentId === agentId)?.hand;
    if (hand?.mode === 'hold' && !healed && chance.odds(0.7)) this.#type(hand.holder, agentId, true, false);
  }

  /** What a diligent operator does once the faults are over, going by the views alone. */
  tidyUp() {
    const [actor] = OPERATORS;
    this.#command({ type: 'Thaw', actor });
    if (this.world.witness.run.plan?.paused) this.#command({ type: 'Unpause', actor });
    for (const session of this.world.witness.run.sessions.filter(isAlive)) {
      const { agent, prompts, uncertainDeliveries, hand } = session;
      const prompt = prompts.find(({ evaluation }) => evaluation?.automatic === false);
      for (const { delivery } of uncertainDeliveries)
        this.#command({ type: 'Resolve', actor, deliveryId: delivery.id, as: 'written' });
      if (!prompt || hand) continue;
      const [choice] = prompt.offer.decisions;
      if (choice && !prompt.typedOverBy)
        for (const by of prompt.approvals ? OPERATORS : [actor])
          this.#command({ type: 'Answer', actor: by, promptId: prompt.id, answer: { choice } });
      else if (isDenyOnly(prompt.offer) || prompt.approvals)
        this.#command({ type: 'Stop', actor, agentId: agent.agentId });
      else this.#type(actor, agent.agentId, true, true);
    }
  }

  endRun() {
    this.#command({ type: 'End', actor: OPERATORS[0] });
  }

  #forget(actor, { id: ruleId, scope }) {
    if (scope === 'run') this.#command({ type: 'ForgetRule', actor, ruleId });
    else this.#ask('forgetProjectRule', { actor, ruleId });
  }

  #type(actor, agentId, enter, chat) {
    const keys =
      !enter && this.world.chance.odds(0.2) ? `\x1b[${++this.#typed};1R` : `${this.#text()}${enter ? '\r' : ''}`;
    this.#ask('type', { runId: this.world.witness.run.id, agentId, actor, keys, chat });
  }

  #text() {
    return `${TYPED}-${++this.#typed}`;
  }

  #command(command, plan) {
    this.#ask('command', { runId: this.world.witness.run.id, command, plan });
  }

  #ask(method, request) {
    const { witness, time } = this.world;
    const told = (reply) => {
      this.world.trace(`${request.command?.type ?? method} -> ${JSON.stringify(reply)}`);
      witness.told(reply ?? {});
    };
    this.supervisor[method]({ ...request, expiresAt: time.now + 8000 }).then(told, (refusal) => told(refusal.toJSON()));
  }
}

function planOfTasks({ tasks, budget: { workers, stallMs } }, hooks) {
  const { agents, ...rest } = plan(
    tasks.map(({ id }) => id),
    hooks,
  );
  const launches = tasks.map(({ kind, grants, review, assignment }, at) => ({
    ...agents[at],
    ...(kind === 'interactive' && { adapter: 'claude' }),
    task: { prompt: kind === 'command' ? null : 'Go', model: assignment?.model ?? null, grants, stallMs, review },
  }));
  return { ...rest, agents: launches, workers };
}

function plan(agentIds, hooks, launch = {}) {
  const agents = agentIds.map((agentId) => ({
    agentId,
    name: agentId,
    argv: [agentId],
    cwd: '/',
    env: {},
    adapter: 'generic',
    ...launch,
  }));
  return {
    agents,
    env: {},
    size: { cols: 80, rows: 24 },
    cwd: '/',
    hooks,
    patterns: [],
    secrets: [],
    recordingBytesMax: 0,
    followed: false,
  };
}
