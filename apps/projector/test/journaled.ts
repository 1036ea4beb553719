import { encodeEvent } from '#domain/run/model/envelope';
import { chain, GENESIS_HASH } from '#journal';
import { Scenario } from '../../../libs/domain/test/scenario.js';

/** A scenario whose events go to a journal, each with the time at which it happened. */
export class JournaledRun extends Scenario {
  #last = { seq: 0, hash: GENESIS_HASH };
  #saved = 0;

  constructor(journal, runId, now, options) {
    super({ ...options, started: false });
    Object.assign(this, { journal, runId, now });
    this.events.push(...this.state.events);
    this.facts(this.started('a'), this.started('b'));
  }

  /** Appends what has happened since the last time, as of now. */
  async save() {
    const events = this.events.slice(this.#saved);
    const stamp = (index) => ({ runId: this.runId, seq: this.#saved + index + 1, id: 'id', at: this.now });
    const stored = chain(
      this.#last,
      events.map((event, index) => encodeEvent(event, stamp(index))),
    );
    await this.journal.append(this.runId, { events: stored, closes: events.at(-1).type === 'RunEnded' });
    this.#saved += events.length;
    this.#last = stored.at(-1);
  }

  /** A question that the policy answers. */
  decided(subject) {
    this.open(subject);
    this.finding();
  }

  end() {
    this.exit('a');
    this.exit('b');
    return this.save();
  }
}
