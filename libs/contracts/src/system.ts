import { randomBytes, randomUUID } from 'node:crypto';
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

export const systemEntropy: Entropy = {
  token: (length) => Array.from(randomBytes(length), (byte) => ALPHABET.charAt(byte % ALPHABET.length)).join(''),
  uuid: () => randomUUID(),
};

export interface Log {
  warn(message: string): void;
  error(message: string, cause?: unknown): void;
}

/** Logs to stderr, which keeps stdout for what scripts read. */
export function serviceLog(service: string): Log {
  const write = (level: string, message: string) =>
    process.stderr.write(`${new Date().toISOString()} ${level} ${service}: ${message}\n`);
  return {
    warn: (message) => write('warn', message),
    error: (message, cause) => write('error', cause === undefined ? message : `${message}: ${describeError(cause)}`),
  };
}

export function describeError(error: unknown): string {
  if (typeof error === 'object' && error !== null && 'message' in error) return String(error.message);
  return String(error);
}

export function errorCode(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}
