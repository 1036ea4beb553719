const PAIRS = 4096;
const STRIDE_MAX = 16;
const FIRST = 1;
const EARLY = 2;

const pairAt = (text: string, at: number) => (text.charCodeAt(at) * 67 + text.charCodeAt(at + 1)) & (PAIRS - 1);

/** Skips quickly over the parts of a text in which none of the given words can begin. */
export class WordStartFilter {
  /** For each pair of characters, whether it is a word's first, and whether it is among a word's first `stride`. */
  private readonly marks = new Uint8Array(PAIRS);
  private readonly stride: number;

  constructor(words: readonly string[]) {
    const shortest = words.reduce((least, word) => Math.min(least, word.length), STRIDE_MAX);
    this.stride = Math.max(1, shortest - 1);
    if (shortest < 2) this.marks.fill(FIRST | EARLY);
    for (const word of words) for (let at = 0; at < this.stride; at++) this.marks[pairAt(word, at)] ||= EARLY;
    for (const word of words) this.marks[pairAt(word, 0)] = FIRST | EARLY;
  }

  /** Where a word may next begin, even one that the text ends too early to hold. */
  next(text: string, from: number): number {
    const { marks, stride } = this;
    let at = from;
    for (; at + stride < text.length; at += stride) {
      // A word that begins within this stride has the stride's last pair among its early ones.
      if (marks[pairAt(text, at + stride - 1)] === 0) continue;
      for (let start = at; start < at + stride; start++)
        if (marks[pairAt(text, start)] === (FIRST | EARLY)) return start;
    }
    return at;
  }
}
