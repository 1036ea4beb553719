/** All the randomness of one simulation, from its seed. */
export class Chance {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b1) ^ 0x5bd1e995;
  }

  /** Mulberry32. */
  fraction() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  odds(probability) {
    return this.fraction() < probability;
  }

  between(low, high) {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  token(length) {
    let token = '';
    while (token.length < length) token += this.between(0, 35).toString(36);
    return token;
  }

  uuid() {
    return this.token(12);
  }
}
