import { WordStartFilter } from './word-start-filter.js';
import type { Span } from './spans.js';

interface State {
  readonly next: Map<number, State>;
  readonly depth: number;
  /** The state of the longest proper suffix that also starts a word. Only the root has none. */
  fallback: State | undefined;
  /** The length of the longest word that ends here, or 0. */
  longest: number;
  /** A word goes on from here, and not only a fragment. */
  unfinished: boolean;
}

const stateAt = (depth: number): State => ({
  next: new Map(),
  depth,
  fallback: undefined,
  longest: 0,
  unfinished: false,
});

/** Finds any number of words in one pass, overlapping ones included (Aho and Corasick's automaton). */
export class Dictionary {
  private readonly root = stateAt(0);
  private readonly wordStarts: WordStartFilter;

  /** `fragments` are found like `words`, but never count as unfinished, as almost any character starts one. */
  constructor(words: readonly string[], fragments: readonly string[]) {
    this.wordStarts = new WordStartFilter([...words, ...fragments]);
    for (const word of words) this.add(word, true);
    for (const fragment of fragments) this.add(fragment, false);
    const queue = [this.root];
    for (const state of queue) {
      for (const [unit, child] of state.next) {
        child.fallback = this.step(state.fallback, unit);
        child.longest ||= child.fallback.longest;
        queue.push(child);
      }
    }
  }

  /** `unfinished` is how much of the text's end could be the start of a word. */
  search(text: string): { spans: Span[]; unfinished: number } {
    const spans: Span[] = [];
    let state = this.root;
    for (let at = 0; at < text.length && this.root.next.size > 0; at++) {
      if (state === this.root) at = this.wordStarts.next(text, at);
      state = this.step(state, text.charCodeAt(at));
      if (state.longest === 0) continue;
      let start = at + 1 - state.longest;
      for (let last = spans.at(-1); last && start < last.end; last = spans.at(-1)) {
        start = Math.min(start, last.start);
        spans.pop();
      }
      spans.push({ start, end: at + 1 });
    }
    while (!state.unfinished && state.fallback) state = state.fallback;
    return { spans, unfinished: state.depth };
  }

  private add(word: string, isAwaited: boolean): void {
    let state = this.root;
    for (let at = 0; at < word.length; at++) {
      const child = state.next.get(word.charCodeAt(at)) ?? stateAt(at + 1);
      state.next.set(word.charCodeAt(at), child);
      state.unfinished ||= isAwaited;
      state = child;
    }
    state.longest = word.length;
  }

  private step(from: State | undefined, unit: number): State {
    for (let state = from; state; state = state.fallback) {
      const next = state.next.get(unit);
      if (next) return next;
    }
    return this.root;
  }
}
