import { useEffect, useRef } from 'react';
import { flushSync } from 'react-dom';
import { useShortcuts } from '../ui/shortcuts.js';

const cards = () => [...document.querySelectorAll<HTMLElement>('.prompt')];
/** The selected card is the one with the focus, so when it goes, the selection does not pass to the next card. */
const selectedCard = () => document.activeElement?.closest<HTMLElement>('.prompt');
const idOf = (card: HTMLElement | null | undefined) => card?.dataset.id;

/** Moves among the page's cards by key. `showMore` is called to go past the last one. */
export function useCardSelection(showMore?: () => void): void {
  /** The ids of the cards up to the one that was last selected, so that the next key goes on from its place. */
  const passed = useRef<(string | undefined)[]>([]);
  useEffect(() => {
    const remember = () => {
      const ids = cards().map(idOf);
      const at = ids.indexOf(idOf(selectedCard()));
      if (at >= 0) passed.current = ids.slice(0, at + 1);
    };
    addEventListener('focusin', remember);
    return () => removeEventListener('focusin', remember);
  }, []);

  const nextIndex = (step: 1 | -1) => {
    const [all, selected] = [cards(), selectedCard()];
    if (selected) return all.indexOf(selected) + step;
    if (passed.current.length === 0) return all.findIndex((card) => card.matches('.linked'));
    const lastPassed = all.findLastIndex((card) => passed.current.includes(idOf(card)));
    return step === 1 ? lastPassed + 1 : lastPassed;
  };
  const select = (step: 1 | -1) => {
    const index = Math.max(0, nextIndex(step));
    if (index >= cards().length && showMore) flushSync(showMore);
    const next = cards()[index] ?? cards().at(-1);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: next.offsetHeight > innerHeight * 0.7 ? 'start' : 'center' });
  };
  const openTerminal = () => {
    const terminal = selectedCard()?.dataset.terminal;
    if (terminal) location.hash = terminal;
  };
  useShortcuts({ j: () => select(1), k: () => select(-1), t: openTerminal });
}
