/** Keeps the shortest run in which each type of event was stored. */
export class Samples {
  #shortest = new Map();

  add(journal) {
    for (const { events: stored } of journal.streams.values()) {
      const events = stored.map(({ body }) => JSON.parse(body));
      for (const { type } of events)
        if (!(this.#shortest.get(type)?.length <= events.length)) this.#shortest.set(type, events);
    }
  }

  /** Longest first, and without a run whose types are all in those before it. */
  toJSON() {
    const seen = new Set();
    return [...new Set(this.#shortest.values())]
      .sort((one, other) => other.length - one.length)
      .filter((events) => {
        const before = seen.size;
        for (const { type } of events) seen.add(type);
        return seen.size > before;
      });
  }
}
