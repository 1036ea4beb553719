import { STATUS_CODES } from 'node:http';
import { describeError } from '#platform/errors';

/** A connection or a request that Belay refuses. The message is for the confined program. */
export class Blocked extends Error {
  constructor(
    message: string,
    readonly status = 403,
  ) {
    super(message);
  }
}

export interface FailureReply {
  readonly status: number;
  readonly phrase: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

const PHRASE_CHARS = 300;

/** Most programs show only the status line of a tunnel that failed, so that carries the message too. */
export function replyTo(error: unknown): FailureReply {
  // A name with several addresses fails with an error for each, and no message of its own.
  const cause: unknown = (error as Partial<AggregateError> | undefined)?.errors?.[0] ?? error;
  const status = error instanceof Blocked ? error.status : 502;
  const message = `Belay: ${error instanceof Blocked ? error.message : `The connection failed: ${describeError(cause)}.`}`;
  const body = `${message}\n`;
  const phrase = `${STATUS_CODES[status] ?? ''}. ${message}`.replaceAll(/[^ -~]/g, '?').slice(0, PHRASE_CHARS);
  const headers = {
    'content-type': 'text/plain; charset=utf-8',
    'content-length': `${Buffer.byteLength(body)}`,
    connection: 'close',
  };
  return { status, phrase, headers, body };
}
