import { useEffect, useState } from 'react';
import { type MomentAddress, parseAddress } from '../ui/moment-address.js';
import { hrefs } from '../ui/routes.js';

/** Browsers refuse to change the address as often as a dragged scrubber moves. */
const SETTLE_MS = 150;

/** The moment that the page's address names. It is a new object each time that a link is followed, even the same link. */
export function useLinkedMoment(): MomentAddress | undefined {
  const read = () => parseAddress(/^#\/runs\/[^/]+\/events\/(.+)/.exec(location.hash)?.[1] ?? '');
  const [linked, setLinked] = useState(read);
  useEffect(() => {
    const listening = new AbortController();
    const onClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest('a')?.href === location.href) setLinked(read);
    };
    addEventListener('hashchange', () => setLinked(read), listening);
    addEventListener('click', onClick, listening);
    return () => listening.abort();
  }, []);
  return linked;
}

/** Keeps the page's address at this moment, without adding to the browser's history. */
export function useShownAddress(runId: string, address: MomentAddress | undefined): void {
  const href = address && hrefs.moment(runId, address);
  useEffect(() => {
    if (!href) return undefined;
    const from = location.hash;
    const timer = setTimeout(() => location.hash === from && history.replaceState(history.state, '', href), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [href]);
}
