import { type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';

/** Longer than it takes to stop a press that was meant for something else. */
export const TIME_TO_SEE_MS = 700;

/** False while an element has only just appeared, or been moved by anything but the user's own scrolling. */
export function useSteady(element: RefObject<HTMLElement | null>): boolean {
  const [steady, setSteady] = useState(false);
  const check = useRef<() => void>(undefined);

  useEffect(() => {
    const place = () => Math.round(element.current?.getBoundingClientRect().top ?? 0);
    let seenAt = place();
    let timer: number | undefined;
    const wait = () => {
      clearTimeout(timer);
      if (!document.hidden) timer = window.setTimeout(() => setSteady(true), TIME_TO_SEE_MS);
    };
    const unsettle = () => {
      seenAt = place();
      setSteady(false);
      wait();
    };
    const checkPlace = () => {
      if (Math.abs(place() - seenAt) > 1) unsettle();
    };
    check.current = checkPlace;
    wait();

    const listening = new AbortController();
    addEventListener('scroll', () => (seenAt = place()), listening);
    document.addEventListener('visibilitychange', unsettle, listening);
    const layout = new ResizeObserver(checkPlace);
    for (const part of document.querySelectorAll('main, header')) layout.observe(part);
    return () => {
      clearTimeout(timer);
      listening.abort();
      layout.disconnect();
    };
  }, [element]);

  // One card can leave as another comes, which moves this one and resizes nothing.
  useLayoutEffect(() => check.current?.());
  return steady;
}
