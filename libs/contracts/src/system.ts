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

/** The global `crypto` is loaded on first use, which most client commands never come to. */
export const systemEntropy: Entropy = {
  token: (length) =>
    Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) => ALPHABET.charAt(byte % ALPHABET.length)).join(
      '',
    ),
  uuid: () => crypto.randomUUID(),
};
