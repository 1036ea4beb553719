/** One seed in this many runs one agent, whose run ends with its first turn. */
export const ONCE_EVERY = 7;

/** Holds such a run against what its agent really did. */
export class OnceWitness {
  hasTurnEnded = false;
  #agent;
  #isEnding = false;

  constructor(must) {
    this.must = must;
  }

  spawned(agent) {
    if (agent.runsOnce) this.#agent = agent;
  }

  book({ type, data }) {
    if (type === 'RunEndRequested') this.#isEnding = true;
    if (!this.#agent) return;
    if (type === 'LaunchRequested') this.must(!this.hasTurnEnded, 'an agent was launched after its one turn');
    if (type === 'RunEndRequested' && data.reason === 'completed' && this.#agent.alive)
      this.must(this.hasTurnEnded, 'a run was ended before its turn');
    if (type === 'StopRequested' && this.hasTurnEnded) this.must(this.#isEnding, 'a run outlived its one turn');
    if (type !== 'TurnEnded') return;
    this.must(!this.hasTurnEnded, 'a second turn ended');
    this.must(data.how !== 'finished' || this.#agent.hasFinished, 'a turn is said to have finished, and did not');
    this.hasTurnEnded = true;
  }
}
