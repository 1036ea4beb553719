import type { Clock, Entropy } from '#domain/clock';

const TIMER_MS_MAX = 2 ** 31 - 1;
/** Without the letters that are mistaken for digits, since people type these ids. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, action) {
    let timer: NodeJS.Timeout;
    // Node fires a timer that is too long at once, so a long wait is taken in steps.
    const wait = (left: number) => {
      timer = left > TIMER_MS_MAX ? setTimeout(wait, TIMER_MS_MAX, left - TIMER_MS_MAX) : setTimeout(action, left);
    };
    wait(Math.max(0, ms));
    return () => clearTimeout(timer);
  },
};

/** For measuring how long something takes: it does not jump when the machine's time is set. */
export const monotonicClock: Clock = { ...systemClock, now: () => performance.now() };

/** Random bytes are fetched in bulk, since a call for a few costs as much as one for the whole pool. */
const pool = new Uint8Array(512);
let used = pool.length;

function randomLetter(): string {
  if (used === pool.length) {
    crypto.getRandomValues(pool);
    used = 0;
  }
  return ALPHABET.charAt((pool[used++] ?? 0) % ALPHABET.length);
}

/** The global `crypto` is loaded on first use, which most client commands never come to. */
export const systemEntropy: Entropy = {
  token(length) {
    let token = '';
    while (token.length < length) token += randomLetter();
    return token;
  },
  uuid: () => crypto.randomUUID(),
};
