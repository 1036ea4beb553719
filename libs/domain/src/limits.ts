/** A typed answer or a line, in UTF-8 bytes. */
export const TEXT_BYTES_MAX = 4096;
/** One write of raw keys, in characters. A longer paste is sent as several. */
export const KEYS_CHARS_MAX = 4096;
export const AGENTS_PER_RUN_MAX = 512;
export const AGENT_ID_CHARS_MAX = 64;
/** A request's body, which must fit in one NATS message of 1 MiB together with its wrapping. */
export const REQUEST_BYTES_MAX = 512 * 1024;
/** A longer subject is cut and no longer exact, so that its fact still fits in a message. */
export const SUBJECT_CHARS_MAX = 100_000;
export const REQUESTS_PER_SECOND_MAX = 2000;
export const TERMINAL_CELLS_PER_SIDE_MAX = 1000;
