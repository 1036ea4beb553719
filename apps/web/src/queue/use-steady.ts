import { type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { TIME_TO_SEE_MS } from '../ui/once-button.js';

/** False while an element has only just appeared, or been moved by anything but the user's own scrolling. */
export function useSteady(element: RefObject<HTMLElement | null>): boolean {
  const [steady, setSteady] = useState(false);
  const check = useRef<() => void>(undefined);

  useEffect(() => {
    const top = () => Math.round(element.current?.getBoundingClientRect().top ?? 0);
    let lastTop = top();
    let timer: number | undefined;
    const wait = () => {
      clearTimeout(timer);
      if (!document.hidden) timer = window.setTimeout(() => setSteady(true), TIME_TO_SEE_MS);
    };
    const restart = () => {
      lastTop = top();
      setSteady(false);
      wait();
    };
    const checkMoved = () => {
      if (Math.abs(top() - lastTop) > 1) restart();
    };
    check.current = checkMoved;
    wait();

    const listening = new AbortController();
    const scrolled = ({ target }: Event) => {
      if (target instanceof Node && target.contains(element.current)) lastTop = top();
    };
    addEventListener('scroll', scrolled, { signal: listening.signal, capture: true });
    document.addEventListener('visibilitychange', restart, listening);
    const layout = new ResizeObserver(checkMoved);
    for (const part of document.querySelectorAll('main, header')) layout.observe(part);
    return () => {
      clearTimeout(timer);
      listening.abort();
      layout.disconnect();
    };
  }, [element]);

  // One card can leave as another comes, which moves this one with no resize to observe.
  useLayoutEffect(() => check.current?.());
  return steady;
}
