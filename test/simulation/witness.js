import { isDeepStrictEqual } from 'node:util';
import { ruleBreaches } from '#domain/projections/rule-breaches';
import { decodeEvent } from '#domain/run/model/envelope';
import { replay } from '#domain/run/evolve/evolve';
import { ApprovalWitness } from './approval-witness.js';
import { CallWitness } from './call-witness.js';
import { ConnectionWitness } from './connections.js';
import { GateHookWitness } from './gate-hooks.js';
import { HookWitness } from './hook-witness.js';
import { OnceWitness } from './once-witness.js';
import { PlanWitness } from './plan-witness.js';
import { RememberedWitness } from './remembered.js';
import { SpendWitness } from './spending.js';

/** In everything that people type, and so in nothing that is stored. */
export const TYPED = 'TYPED';

/**
 * Sees what the journal stores and what the agents read, and fails the world where the two break a promise.
 * It keeps its own books from the events, so a mistake in the domain's state cannot hide itself.
 */
export class Witness {
  /** The run as replay gives it, by seq. */
  states = [undefined];
  counts = {};
  hasGivenUp = false;
  plan = new PlanWitness((holds, otherwise) => this.#must(holds, otherwise));
  spending = new SpendWitness((holds, otherwise) => this.#must(holds, otherwise));
  once = new OnceWitness((holds, otherwise) => this.#must(holds, otherwise));
  hooks = new HookWitness((holds, otherwise) => this.#must(holds, otherwise));
  calls = new CallWitness((holds, otherwise) => this.#must(holds, otherwise));
  connections = new ConnectionWitness(
    (holds, otherwise) => this.#must(holds, otherwise),
    (what) => this.#count(what),
  );
  gates = new GateHookWitness(
    (holds, otherwise) => this.#must(holds, otherwise),
    (what) => this.#count(what),
  );
  approvals = new ApprovalWitness(
    (holds, otherwise) => this.#must(holds, otherwise),
    (what) => this.#count(what),
  );
  remembered = new RememberedWitness(
    (holds, otherwise) => this.#must(holds, otherwise),
    (what) => this.#count(what),
  );
  #epoch = 1;
  #hosting;
  #epochAtRunner = 0;
  #deliveries = new Map();
  #prompts = new Map();
  #summaryOf = new Map();
  #sessions = new Map();
  #keys = new Map();
  #attempt;
  #compared = new WeakSet();

  constructor(world) {
    this.world = world;
  }

  get run() {
    return this.states.at(-1);
  }

  get unsettled() {
    return [...this.#deliveries.values()].filter(({ outcome }) => !outcome).map(({ deliveryId }) => deliveryId);
  }

  stored(events) {
    for (const stored of events) {
      this.#must(!stored.body.includes(TYPED), `typed text is in event ${stored.seq}`);
      const event = decodeEvent(stored);
      this.world.trace(`journal ${event.seq} ${event.type} ${JSON.stringify(event.data)}`);
      this.#count(kindOf(event));
      if (event.type === 'TurnEnded' && !this.run.plan) this.#count(`once ${event.data.how}`);
      const breach = ruleBreaches.handle(event, this.run);
      this.#must(!breach, `verify would refuse event ${stored.seq}: ${breach}`);
      this.states.push(replay(this.run, event));
      this.#book(event);
      this.plan.book(event);
      this.spending.book(event, this.states.at(-2), this.run);
      this.once.book(event);
      this.hooks.book(event);
      this.gates.book(event);
      this.calls.book(event);
      this.connections.book(event);
      this.approvals.book(event);
      this.remembered.book(event);
    }
  }

  reported({ facts }) {
    for (const { promptId, actionId, question } of facts) {
      if (question) this.#summaryOf.set(promptId ?? actionId, question.summary);
    }
  }

  runnerStarted() {
    for (const session of this.#sessions.values()) session.writing = false;
    this.#attempt = undefined;
    this.connections.runnerStarted();
    this.plan.runnerStarted();
  }

  /** Counts what a runner has taken over from the one before. */
  survived(what) {
    this.#count(`${what} survived`);
  }

  runnerHeard(method, request, givenUpAt, hosting) {
    if (method === 'type' && !this.#keys.has(request.keys)) this.#keys.set(request.keys, { order: request, givenUpAt });
    if (hosting !== this.#hosting) [this.#hosting, this.#epochAtRunner] = [hosting, 0];
    const told = method === 'census' ? request.claims : request.hosting === hosting ? [request] : [];
    for (const { epoch = 0 } of told) this.#epochAtRunner = Math.max(this.#epochAtRunner, epoch);
  }

  spawned(agent) {
    this.plan.spawned(agent);
    this.once.spawned(agent);
    this.hooks.spawned(agent);
    const session = this.#session(agent.agentId);
    this.#must(session.launchable, `${agent.agentId} was launched without a durable launch, or twice`);
    this.#must(!session.agent?.alive, `${agent.agentId} has two processes`);
    agent.number = session.process;
    this.spending.spawned(agent);
    Object.assign(session, { launchable: false, agent });
  }

  attempted(deliveryId) {
    this.#attempt = deliveryId;
    const delivery = this.#deliveries.get(deliveryId);
    const prompt = this.#prompts.get(delivery?.promptId);
    if (prompt?.kind !== 'network') return;
    // The runner itself takes the answer to a connection, so no agent reads it.
    const session = this.#session(delivery.agentId);
    const written = { taken: 'all', whole: true, question: prompt };
    this.#checkDelivery(session, session.agent, { choice: delivery.decision }, written);
    this.connections.answered(delivery);
  }

  /** Returns what to call when the write returns. */
  wrote(agent, input, result) {
    const session = this.#session(agent.agentId);
    this.world.trace(`${agent.agentId} reads ${JSON.stringify(input)} ${result.taken}`);
    this.#must(!session.writing, `two writes to ${agent.agentId} at once`);
    session.writing = true;
    if (input.keys) this.#checkKeys(session, input.keys);
    else if (input.explanation) this.#checkExplanation(session, agent);
    else this.#checkDelivery(session, agent, input, result);
    return () => (session.writing = false);
  }

  /** What a person was told about their delivery. */
  told({ deliveryId, outcome }) {
    if (deliveryId) this.#checkOutcome(this.#deliveries.get(deliveryId), outcome);
  }

  compare(run) {
    if (this.#compared.has(run)) return;
    this.#compared.add(run);
    this.#must(isDeepStrictEqual(run, this.states[run.seq]), `live state differs from replay at event ${run.seq}`);
  }

  #checkKeys(session, keys) {
    const sent = this.#keys.get(keys);
    this.#must(!sent.written, 'the same keys were written twice');
    this.#must(session.holders.has(sent.order.actor.connection), 'keys were written without a durable hand');
    this.#must(sent.order.epoch >= this.#epochAtRunner, 'keys of an old epoch were written');
    this.#must(this.world.time.now < sent.givenUpAt, 'keys were written after their slot had been freed');
    const isDenied = this.#prompts.get(sent.order.knownPromptId)?.isDenied;
    this.#must(!isDenied || !keys.includes(TYPED), 'keys were written to a dialog that the policy denies');
    if (keys.includes(TYPED)) this.approvals.typedAt(session.agent.reported);
    sent.written = true;
    const { dialog } = session.agent;
    if (dialog && keys.includes(TYPED)) dialog.typedOver = true;
  }

  #checkExplanation(session, agent) {
    const { decision, whole, explained = 0 } = this.#deliveries.get(session.lastAttempt);
    this.#must(decision === 'deny' && whole, 'an explanation was written that follows no denial');
    this.#must(explained < 2, 'a denial was explained twice');
    this.#must(!agent.dialog, 'an explanation was typed into a dialog');
    this.#deliveries.get(session.lastAttempt).explained = explained + 1;
    this.#count('explanation');
  }

  #checkDelivery(session, agent, input, { taken, whole, question }) {
    const begins = this.#attempt !== undefined;
    const id = begins ? this.#attempt : session.lastAttempt;
    [session.lastAttempt, this.#attempt] = [id, undefined];
    const delivery = this.#deliveries.get(id);
    if (!this.#must(delivery, `${id} was written without a durable decision`)) return;
    const { agentId, process, promptId, decision, epoch } = delivery;
    this.#must(agentId === agent.agentId && process === agent.number, `${id} was written to the wrong process`);
    const chosen = delivery.options?.map(({ label }) => label).sort();
    const isDecided = chosen
      ? input.movesOnly || isDeepStrictEqual(input.labels?.sort(), chosen)
      : (input.choice ?? (input.text && 'ask')) === decision;
    this.#must(isDecided, `${id} is not what was decided`);
    if (input.labels) this.#count(`option chosen by ${delivery.by}`);
    this.#must(
      (question ?? agent.dialog?.question)?.summary === this.#summaryOf.get(promptId),
      `${id} was written to the wrong prompt`,
    );
    this.#must(question || !agent.dialog?.typedOver, `${id} was written to a prompt that was typed over`);
    this.#must(!delivery.saidNotWritten, `${id} was written after it was said not to be`);
    if (begins) {
      this.#must(!delivery.attempted, `${id} was written twice`);
      this.#must(epoch >= this.#epochAtRunner, `${id} was written for an old epoch`);
      this.#must(!this.#prompts.get(promptId)?.reached, `prompt ${promptId} was answered twice`);
    }
    delivery.attempted = true;
    delivery.reached ||= taken !== 'none';
    delivery.whole = whole;
    if (promptId) this.#prompts.get(promptId).reached ||= delivery.reached;
  }

  #checkOutcome(delivery, outcome) {
    const { deliveryId, whole, reached } = delivery;
    if (outcome === 'applied' || outcome === 'written')
      this.#must(whole, `${deliveryId} is said to be written, but was not`);
    if (!['fallback_stale', 'fallback_unsupported', 'not_written'].includes(outcome)) return;
    this.#must(!reached, `${deliveryId} is said not to be written, but was`);
    delivery.saidNotWritten = true;
  }

  #book({ type, data }) {
    const session = data.agentId && this.#session(data.agentId);
    const prompt = this.#prompts.get(data.promptId);
    const delivery = this.#deliveries.get(data.deliveryId);
    switch (type) {
      case 'EventsLost':
        return void this.#must(false, 'a whole journal was said to have lost events');
      case 'RunnerLost':
        this.#must(data.givenUp || this.world.hasLostKeeper, 'agents were lost although their keeper lived');
        return void (this.hasGivenUp ||= data.givenUp);
      case 'EpochTaken':
        return void (this.#epoch = data.epoch);
      case 'LaunchRequested':
        this.#must(!session.slot, 'a process was launched while a write was out');
        return void Object.assign(session, { launchable: true, process: data.process, doubt: undefined });
      case 'PromptDetected':
        this.#must(!prompt, `prompt ${data.promptId} was taken in twice`);
        return void this.#prompts.set(data.promptId, { ...data });
      case 'PromptEvaluated':
        this.#must(!prompt.gone, `prompt ${data.promptId} was evaluated after it had gone`);
        prompt.asked &&= data.reason !== 'remembered';
        this.#must(!(data.automatic && prompt.asked), `prompt ${data.promptId} became automatic again`);
        prompt.isDenied = data.denyOnly && data.decisions.includes('deny');
        return void (prompt.asked ||= !data.automatic);
      case 'PromptWithdrawn':
      case 'PromptAnsweredAtTerminal':
        return void (prompt.gone = true);
      case 'DecisionMade':
      case 'LineAccepted':
        this.#must(!session.slot, `${data.deliveryId} was decided while another write had the slot`);
        this.#must(!session.doubt, `${data.deliveryId} was decided in a frozen session`);
        if (prompt) this.#checkDecision(data, prompt, session);
        session.slot = data.deliveryId;
        return void this.#deliveries.set(data.deliveryId, { ...data, process: session.process, epoch: this.#epoch });
      case 'DeliverySettled':
        this.#must(!delivery.outcome, `${data.deliveryId} was settled twice`);
        this.#checkOutcome(delivery, (delivery.outcome = data.outcome));
        session.slot = undefined;
        return void (session.doubt = data.outcome === 'fallback_delivery_uncertain' ? data.deliveryId : undefined);
      case 'DeliveryReconciled':
        this.#checkOutcome(delivery, data.finding.verdict);
        if (['written', 'not_written'].includes(data.finding.verdict) && session.doubt === data.deliveryId)
          session.doubt = undefined;
        return;
      case 'DeliveryResolved':
        return void (session.doubt === data.deliveryId && (session.doubt = undefined));
      case 'HandTaken':
        this.#must(
          !session.hand || session.hand.actor.connection === data.actor.connection,
          'two connections hold one hand',
        );
        session.holders.add(data.actor.connection);
        return void (session.hand = data);
      case 'HandReleased':
        return void (session.hand = undefined);
    }
  }

  #checkDecision({ promptId, decision, by, actor, reason, options }, prompt, session) {
    this.#must(!prompt.gone, `prompt ${promptId} was decided after it had gone`);
    this.#must(by === 'policy' ? !actor : actor.role === 'operator', `prompt ${promptId} names the wrong actor`);
    if (by !== 'policy') return;
    const isVeto = prompt.held && decision === 'deny';
    this.#must(isVeto || session.hand?.mode !== 'hold', `the policy answered ${promptId} in a held terminal`);
    this.#must(prompt.kind !== 'credential', `the policy answered credential prompt ${promptId}`);
    if (reason === 'remembered')
      return void this.#must(
        !prompt.asked && /^(?:other|risky)/.test(prompt.subject),
        `${promptId} was allowed as remembered against the policy`,
      );
    const mayAllow =
      !prompt.asked &&
      (reason === 'already_allowed'
        ? this.calls.isApproved(prompt)
        : prompt.exact &&
          (prompt.menu
            ? prompt.subject === 'menu 1' && options?.[0].label === 'c'
            : prompt.subject?.startsWith('safe')));
    this.#must(decision === 'deny' || mayAllow, `the policy allowed ${promptId} against its rules`);
  }

  #session(agentId) {
    if (!this.#sessions.has(agentId)) this.#sessions.set(agentId, { holders: new Set() });
    return this.#sessions.get(agentId);
  }

  #count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  #must(holds, otherwise) {
    if (!holds) this.world.fail(otherwise);
    return holds;
  }
}

function kindOf({ type, data }) {
  if (type === 'RunnerLost' && data.givenUp) return 'runner given up';
  if (type === 'TaskEnded') return `task ${data.reason}`;
  if (type === 'TaskRequeued') return `retry ${data.reason}`;
  if (type === 'ActionReported') return `call ${data.gate}`;
  if (type === 'CoverageChanged') return `coverage ${data.coverage}`;
  if (type === 'DecisionMade' && data.reason === 'already_allowed') return data.reason;
  if (data.finding?.reason === 'option_not_reached') return data.finding.reason;
  if (type === 'HookFinished') return `hook ${data.outcome}`;
  if (type === 'RunEnded' && data.plan) return `plan ${data.plan}`;
  return type === 'DeliverySettled' ? data.outcome : type;
}
