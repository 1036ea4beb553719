import { isLifecycleEvent } from '#domain/run/model/hook';

const occasionOf = (name, process) => (process ? `${name} for ${process.agentId} ${process.number}` : name);

/** Holds the hooks that really run against the journal's claims, and against the processes that they are about. */
export class HookWitness {
  #rules = [];
  #claimed = new Set();
  #ran = new Set();
  #open;
  #busyIn;
  #agents = new Map();
  #started = [];
  #stopped = new Set();

  constructor(must) {
    this.must = must;
  }

  spawned(agent) {
    this.#agents.set(agent.pid, agent);
  }

  /** Returns what to call when the hook returns. */
  ran({ hook, event, process }, life) {
    const occasion = occasionOf(hook, process);
    this.must(this.#claimed.has(occasion), `hook ${occasion} ran without a durable claim`);
    this.must(!this.#ran.has(occasion), `hook ${occasion} ran twice`);
    this.must(this.#busyIn !== life, `hook ${occasion} ran beside another`);
    const agent = this.#agents.get(process?.pid);
    const subject = agent ?? 'the run';
    if (process) this.must(agent?.agentId === process.agentId, `hook ${occasion} ran for a process that never started`);
    if (event.endsWith('start')) this.must(!this.#stopped.has(subject), `hook ${occasion} ran after a stop hook`);
    else {
      this.must(
        !(agent ? [agent] : [...this.#agents.values()]).some(({ alive }) => alive),
        `hook ${occasion} ran before its process was gone`,
      );
      this.#stopped.add(subject);
    }
    this.#ran.add(occasion);
    this.#busyIn = life;
    return () => (this.#busyIn = undefined);
  }

  book({ type, data }) {
    switch (type) {
      case 'RunStarted':
        return void (this.#rules = data.hooks?.filter(({ event }) => isLifecycleEvent(event)) ?? []);
      case 'ProcessStarted':
        return void this.#started.push({ agentId: data.agentId, number: data.process });
      case 'HookClaimed':
        this.#open = occasionOf(data.call.name, data.call.process);
        this.must(!this.#claimed.has(this.#open), `hook ${this.#open} was claimed twice`);
        return void this.#claimed.add(this.#open);
      case 'HookFinished':
        if (data.outcome !== 'unknown')
          this.must(
            this.#ran.has(this.#open) === (data.outcome !== 'not_run'),
            `hook ${this.#open} is wrongly said to be ${data.outcome}`,
          );
        return void (this.#open = undefined);
      case 'RunEnded':
        this.must(!this.#open, `hook ${this.#open} outlived its run`);
        for (const occasion of this.#due()) this.must(this.#claimed.has(occasion), `hook ${occasion} was forgotten`);
    }
  }

  #due() {
    return this.#rules.flatMap(({ name, event, agent }) =>
      event.startsWith('run')
        ? name
        : this.#started
            .filter(({ agentId }) => (agent ?? agentId) === agentId)
            .map((process) => occasionOf(name, process)),
    );
  }
}
