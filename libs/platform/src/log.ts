import { describeError } from './errors.js';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Only ids, names and numbers. Objects are not allowed, since one could bring a secret along. */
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

/** Sets the level and the format for the whole process, since it has one stderr. */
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
