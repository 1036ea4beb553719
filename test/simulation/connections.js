const HOSTS = ['safe.test', 'safe.test', 'bad.test', 'other.test', 'localhost', '10.0.0.1'];

/** Has a fake agent ask for a connection, which it may give up on. Nothing is dialled. */
export function connect(agent) {
  const { world, life, listener } = agent;
  if (life.dead) return;
  const { chance } = world;
  const destination = { host: chance.pick(HOSTS), port: chance.between(1, 2) };
  const resolvedFrom = destination.host === '10.0.0.1' ? 'safe.test' : undefined;
  const waiting = new AbortController();
  const ownCall = chance.odds(0.15) ? 'always' : undefined;
  void listener.connections.ask({ destination, resolvedFrom, ownCall, signal: waiting.signal }).then(({ allowed }) => {
    if (allowed && !life.dead) world.witness.connections.opened(agent, `${destination.host}:${destination.port}`);
  });
  if (world.faulty('impatient')) life.after(chance.between(1, 3000), () => waiting.abort());
}

/** Checks that a connection opens only after a durable allow for its own process, and that it is asked about once. */
export class ConnectionWitness {
  /** These two are by agent, process and subject. */
  #open = new Set();
  #answers = new Map();
  #keyOf = new Map();
  #reloads = 0;

  constructor(must, count) {
    Object.assign(this, { must, count });
  }

  book({ type, data }) {
    if (type === 'PolicyReloaded' || type === 'RuleForgotten') this.#reloads++;
    if (type === 'PromptWithdrawn') this.#open.delete(this.#keyOf.get(data.promptId));
    if (type === 'DecisionMade' && data.decision === 'allow' && this.#keyOf.has(data.promptId)) {
      const isDenied = /bad\.test|localhost|10\.0\.0\.1/.test(this.#keyOf.get(data.promptId));
      this.must(!isDenied, `connection ${data.promptId} was allowed against the policy`);
    }
    if (type !== 'PromptDetected' || data.kind !== 'network') return;
    const key = `${data.agentId} ${data.process} ${data.subject}`;
    this.must(!this.#open.has(key), `${key} has two prompts at once`);
    this.must(!this.#answers.has(key) || this.#reloads > 0, `${key} was asked about again`);
    this.#open.add(key);
    this.#keyOf.set(data.promptId, key);
  }

  /** Connections end with their runner, and the next one asks again. */
  runnerStarted() {
    this.#answers.clear();
  }

  /** The runner has taken this journaled decision. */
  answered({ promptId, decision }) {
    const key = this.#keyOf.get(promptId);
    this.#open.delete(key);
    this.#answers.set(key, decision);
    this.count(`connection ${decision}`);
  }

  opened({ agentId, number }, subject) {
    const key = `${agentId} ${number} ${subject}`;
    this.must(this.#answers.get(key) === 'allow', `${key} was connected to without a durable allow`);
  }
}
