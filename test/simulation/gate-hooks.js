const hook = (name, event) => ({ name, event, agent: null, argv: ['hook'], timeoutMs: 1 });

export const GATE_AND_ADVISORY_HOOKS = [
  hook('first gate', 'before_allow'),
  hook('second gate', 'before_allow'),
  hook('delivered', 'after_delivery'),
  hook('task ended', 'after_task'),
];

/** A gate hook may answer differently each time. An advisory one may never end, which must hold nothing up. */
export async function runIsolatedHook({ chance, witness }, life, { payload }) {
  const isGate = payload.event === 'before_allow';
  if (!isGate && !life.dead) witness.gates.advised(payload);
  if (!isGate && chance.odds(0.3)) return new Promise(() => {});
  await new Promise((resolve) => life.after(chance.between(0, chance.odds(0.2) ? 2000 : 20), resolve));
  const outcome = chance.odds(0.85) ? 'succeeded' : chance.pick(['failed', 'timed_out', 'not_started']);
  if (isGate && !life.dead) witness.gates.returned(payload, outcome, life);
  return { outcome, exitCode: null, output: '' };
}

/** Holds what goes ahead without a person against what the gate hooks really returned. */
export class GateHookWitness {
  #gates = [];
  /** By prompt or call: for each runner that ran hooks for it, their outcomes by name. */
  #outcomes = new Map();
  #vetoed = new Set();
  #settled = new Set();
  #hasEndedTask = new Set();

  constructor(must, count) {
    Object.assign(this, { must, count });
  }

  returned({ hook: name, promptId, subject }, outcome, life) {
    this.must(!subject.startsWith('bad'), `hook ${name} was asked about ${promptId}, which the policy denies`);
    const byRunner = this.#outcomes.get(promptId) ?? new Map();
    const outcomes = byRunner.get(life) ?? {};
    this.must(!outcomes[name], `one runner ran hook ${name} twice for ${promptId}`);
    this.#outcomes.set(promptId, byRunner.set(life, { ...outcomes, [name]: outcome }));
    if (byRunner.size > 1) this.count('gate hook run again');
  }

  advised({ event, agentId, deliveryId }) {
    this.count(`hook ${event}`);
    if (event === 'after_task') return this.must(this.#hasEndedTask.has(agentId), `a hook ran before ${agentId} ended`);
    this.must(this.#settled.has(deliveryId), `a hook ran before ${deliveryId} was settled`);
  }

  book({ type, data }) {
    if (type === 'RunStarted')
      this.#gates = data.hooks?.filter(({ event }) => event === 'before_allow').map(({ name }) => name) ?? [];
    if (type === 'DeliverySettled') this.#settled.add(data.deliveryId);
    if (type === 'TaskEnded') this.#hasEndedTask.add(data.agentId);
    if (type === 'PromptEvaluated' && data.veto) {
      this.#vetoed.add(data.promptId);
      this.count(`veto ${data.veto.outcome}`);
    }
    if (this.#gates.length === 0) return;
    if (type === 'ActionReported' && ['allowed', 'unasked'].includes(data.gate))
      this.#goesAhead(data.actionId, `call ${data.gate}`);
    if (
      type === 'DecisionMade' &&
      data.by === 'policy' &&
      data.decision !== 'deny' &&
      data.reason !== 'already_allowed'
    )
      this.#goesAhead(data.promptId, data.reason);
  }

  #goesAhead(id, how) {
    const runs = [...(this.#outcomes.get(id)?.values() ?? [])];
    const hasPassed = runs.some((outcomes) => this.#gates.every((name) => outcomes[name] === 'succeeded'));
    this.must(hasPassed, `${id} went ahead without every gate hook's pass`);
    this.must(!this.#vetoed.has(id), `${id} went ahead after a veto`);
    this.count(`${how} past gate hooks`);
  }
}
