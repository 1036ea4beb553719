import { type RefObject, useEffect, useEffectEvent, useState } from 'react';
import type { Choice } from '#domain/question';
import { isShortcut } from '../ui/shortcuts.js';
import { TIME_TO_SEE_MS } from '../ui/once-button.js';

export const KEYS: Record<Choice, string> = { allow: 'a', deny: 'd' };

/**
 * Lets a key answer the focused card, but only after the card has been in view with no key pressed for a moment. So a
 * held key, or a sentence meant for another window, answers nothing. Returns whether a key would answer now.
 */
export function useAnswerKeys(card: RefObject<HTMLElement | null>, choose: (choice: Choice) => void): boolean {
  const [armed, setArmed] = useState(false);
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!armed || event.repeat || !isShortcut(event)) return;
    if (event.key === KEYS.allow) choose('allow');
    if (event.key === KEYS.deny) choose('deny');
  });

  useEffect(() => {
    const element = card.current;
    if (!element) return undefined;
    let inView = false;
    let timer: number | undefined;
    const disarm = () => {
      clearTimeout(timer);
      setArmed(false);
    };
    const rearm = () => {
      disarm();
      if (inView && document.activeElement === element) timer = window.setTimeout(() => setArmed(true), TIME_TO_SEE_MS);
    };
    const listening = new AbortController();
    element.addEventListener('focus', rearm, listening);
    element.addEventListener('blur', disarm, listening);
    const pressed = (event: KeyboardEvent) => {
      onKey(event);
      rearm();
    };
    element.addEventListener('keydown', pressed, listening);
    // A card that is behind the top or bottom bar, or only just on screen, does not count as in view.
    const view = new IntersectionObserver(
      (entries) => {
        inView = entries.at(-1)?.isIntersecting ?? false;
        rearm();
      },
      { rootMargin: '-20% 0px' },
    );
    view.observe(element);
    return () => {
      clearTimeout(timer);
      listening.abort();
      view.disconnect();
    };
  }, [card]);
  return armed;
}
