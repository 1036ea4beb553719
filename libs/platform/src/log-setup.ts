import { directLogs, LOG_LEVELS, type LogSink, serviceLog, textSink } from './log.js';

const FORMATS = ['json', 'text'] as const;

/**
 * Sets up the logs of a process that serves. A `job` serves inside `belay run`, whose stderr is its user's, so it logs
 * only warnings and errors, as text. Client commands never call this, and so never load pino.
 */
export async function startLogging(host: 'server' | 'job', env = process.env): Promise<void> {
  const mistakes: string[] = [];
  const chosen = <Value extends string>(name: string, values: readonly Value[]): Value | undefined => {
    const given = env[name]?.trim().toLowerCase();
    const value = values.find((each) => each === given);
    if (given && !value) mistakes.push(`${name} is ignored, since it is not one of ${values.join(', ')}.`);
    return value;
  };
  const level = chosen('BELAY_LOG', LOG_LEVELS) ?? (host === 'job' ? 'warn' : 'info');
  const format = chosen('BELAY_LOG_FORMAT', FORMATS) ?? (host === 'job' || process.stderr.isTTY ? 'text' : 'json');
  directLogs(level, format === 'json' ? await jsonSink() : textSink);
  for (const mistake of mistakes) serviceLog('belay').warn(mistake);
}

async function jsonSink(): Promise<LogSink> {
  const { pino } = await import('pino');
  const logger = pino(
    {
      level: 'debug',
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    // Through the stream, so that its lines stay in order with what else this process says.
    process.stderr,
  );
  return (level, service, message, fields) => logger[level]({ service, ...fields }, message);
}
