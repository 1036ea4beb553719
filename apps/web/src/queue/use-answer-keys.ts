import { type RefObject, useEffect, useEffectEvent, useState } from 'react';
import type { Choice } from '#domain/question';
import { isShortcut } from '../ui/shortcuts.js';
import { TIME_TO_SEE_MS } from './use-steady.js';

export const KEYS: Record<Choice, string> = { allow: 'a', deny: 'd' };

/**
 * Lets a key answer the card that has the focus, once it has been in view through a pause in typing. So no held key,
 * and no sentence meant for another window, answers anything. Returns whether a key would answer now.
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
    // The margin leaves out what is under the bars, or only just in sight.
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
