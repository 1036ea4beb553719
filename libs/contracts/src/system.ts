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

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Ids, names and numbers. No object fits, so none brings a secret along. */
export type LogFields = Readonly<Record<string, string | number | boolean | undefined>>;

export interface Log {
  debug(message: string, fields?: LogFields): void;
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, cause?: unknown, fields?: LogFields): void;
}

export type LogSink = (level: LogLevel, service: string, message: string, fields: LogFields) => void;

/** Logs go to stderr, which keeps stdout for what scripts read. */
export const textSink: LogSink = (level, service, message, { error, ...fields }) => {
  const pairs = Object.entries(fields).map(([key, value]) =>
    value === undefined ? '' : ` ${key}=${/^[\w./:-]+$/.test(String(value)) ? String(value) : JSON.stringify(value)}`,
  );
  const said = error === undefined ? message : `${message}: ${String(error)}`;
  process.stderr.write(`${new Date().toISOString()} ${level} ${service}: ${said}${pairs.join('')}\n`);
};

let output: { from: LogLevel; sink: LogSink } = { from: 'warn', sink: textSink };

/** For the whole process, since it has one stderr. */
export function directLogs(from: LogLevel, sink: LogSink): void {
  output = { from, sink };
}

export function serviceLog(service: string): Log {
  const write = (level: LogLevel, message: string, fields: LogFields = {}) => {
    if (LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(output.from)) output.sink(level, service, message, fields);
  };
  return {
    debug: (message, fields) => write('debug', message, fields),
    info: (message, fields) => write('info', message, fields),
    warn: (message, fields) => write('warn', message, fields),
    error: (message, cause, fields) =>
      write('error', message, cause === undefined ? fields : { ...fields, error: describeError(cause) }),
  };
}

export function describeError(error: unknown): string {
  if (typeof error === 'object' && error !== null && 'message' in error) return String(error.message);
  return String(error);
}

export function errorCode(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}
