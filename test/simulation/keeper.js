import { Notes } from '#platform/notes';
import { FakeAgent } from './agent.js';

const NAME = 'terminal';

/** Holds the agents and each run's notes between runners. A runner may die just as it writes a note, which is then lost. */
export class FakeKeeper {
  #lines = new Map();
  #children = new Map();
  /** All that were ever started. */
  agents = [];

  constructor(world) {
    this.world = world;
  }

  get runIds() {
    return [...this.#lines.keys()];
  }

  die() {
    for (const agent of this.agents) agent.alive = false;
    this.#lines.clear();
    this.#children.clear();
  }

  /** The ports of the runner that has this life. `crash` ends it. */
  portsFor(life, crash) {
    const { world } = this;
    return {
      notesOf: (runId) => Notes.in(this.#storeOf(runId, life, crash)),
      spawn: async (spec, listener, { live }) => {
        await new Promise((resolve) => life.after(world.chance.between(0, 30), resolve));
        if (world.faulty('unlaunchable')) throw new Error('no such program');
        live.flush();
        if (life.dead) return new Promise(() => undefined);
        const agent = new FakeAgent(world, spec, { life, listener, notes: live });
        this.#children.set(live.fullName(NAME), agent);
        this.agents.push(agent);
        world.witness.spawned(agent);
        return agent;
      },
      adopter: ({ live, hasEnded }) => {
        const agent = this.#children.get(live.fullName(NAME));
        return agent && (async (_spec, listener) => agent.adoptedBy({ life, listener, notes: live }, hasEnded));
      },
    };
  }

  #storeOf(id, life, crash) {
    const { world } = this;
    if (!this.#lines.has(id)) this.#lines.set(id, []);
    const lines = this.#lines.get(id);
    return {
      id,
      read: () => lines.flatMap((line) => JSON.parse(line)),
      write(changes, all) {
        if (world.faulty('crashAtNote')) crash();
        if (life.dead) return;
        if (lines.push(JSON.stringify(changes)) > 40) lines.splice(0, Infinity, JSON.stringify(all()));
      },
      close: () => life.dead || this.#lines.delete(id),
    };
  }
}
