/** Entries are separated by commas, and each takes any further words. */
export const starting = (list: string): string[] =>
  list.split(',').map((start) => `${start.trim().replace(/\s+/g, ' ')} *`);

/** One pattern for each of the words after the same start. */
export const under = (start: string, words: string): string[] =>
  words.split(/\s+/).map((word) => `${start} ${word} *`.trim());

/** A regex for any one of the words, which may be regexes themselves. */
export const oneOf = (words: string): string => `(?:${words.split(/\s+/).join('|')})`;
