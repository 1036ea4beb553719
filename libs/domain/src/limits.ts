/** For a typed answer or a line sent to an agent, in UTF-8. */
export const TEXT_BYTES_MAX = 4096;
/** One write of raw keys, in characters. A longer paste is sent as several. */
export const KEYS_CHARS_MAX = 4096;
export const AGENTS_PER_RUN_MAX = 512;
export const AGENT_ID_CHARS_MAX = 64;
/** A request's body, which must fit in one NATS message of 1 MiB together with its wrapping. */
export const REQUEST_BYTES_MAX = 512 * 1024;
/** A prompt's subject is cut here, and is then not exact, so that the runner's report of it fits in a message. */
export const SUBJECT_CHARS_MAX = 100_000;
/** Of a list that is read a page at a time. */
export const PAGE_ITEMS_MAX = 1000;
/** Of a text or a path that is searched for. */
export const SEARCH_CHARS_MAX = 1000;
export const REQUESTS_PER_SECOND_MAX = 2000;
export const TERMINAL_CELLS_PER_SIDE_MAX = 1000;
/** Reading a screen, or drawing it for a viewer, cannot be done in turns, and takes longer the more cells it has. */
export const TERMINAL_CELLS_MAX = 128_000;

/** A character with its combining marks, in UTF-16 units. The longest emoji has 15. A screen's text is bounded too. */
export function cellCharsMax(cells: number): number {
  return Math.min(32, Math.floor(400_000 / cells));
}
