import { type ReactNode, useEffect, useState } from 'react';
import { ErrorBoundary } from '../page/error-boundary.js';
import { useMe, useOverview } from '../server/live.js';
import { Icon, IconButton, type IconName } from '../ui/icon.js';
import type { Route } from '../ui/routes.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { useStore } from '../ui/store.js';
import { Toasts } from '../ui/toasts.js';
import { alertsWanted, alertToPrompts, turnAlertsOn } from './alerts.js';
import { Banners } from './banners.js';
import { Help } from './help.js';
import { People } from './people.js';
import { ThemeSwitch } from './theme.js';

const SECTIONS: readonly { name: string; href: string; icon: IconName; pages: readonly Route['page'][] }[] = [
  { name: 'Queue', href: '#/', icon: 'queue', pages: ['queue'] },
  { name: 'Agents', href: '#/agents', icon: 'terminal', pages: ['agents', 'terminal', 'terminals'] },
  { name: 'Policy', href: '#/policy', icon: 'shield', pages: ['policy'] },
  { name: 'Runs', href: '#/runs', icon: 'history', pages: ['runs', 'run'] },
  { name: 'Search', href: '#/search', icon: 'search', pages: ['search'] },
  { name: 'Forensics', href: '#/deliveries', icon: 'warning', pages: ['forensics', 'case'] },
  { name: 'Statistics', href: '#/statistics', icon: 'chart', pages: ['statistics'] },
];
const FOR_OPERATORS: readonly Route['page'][] = ['policy', 'search', 'forensics'];

export function Shell({ route: { page }, children }: { route: Route; children: ReactNode }) {
  const [helpShown, setHelpShown] = useState(false);
  const showHelp = () => setHelpShown(true);
  useShortcuts({ '?': showHelp });
  useEffect(() => alertToPrompts(), []);
  useEffect(() => () => scrollTo(0, 0), [page]);
  return (
    <>
      <header className="top" ref={publishHeight}>
        <div className="top-bar">
          <a className="brand" href="#/">
            <img src="/icon.svg" alt="" />
            Belay
          </a>
          <Sections page={page} />
          <div className="tools">
            <AlertsSwitch />
            <ThemeSwitch />
            <IconButton
              icon="keyboard"
              label="Keyboard shortcuts"
              className="quiet square wide-only"
              onClick={showHelp}
            />
            <People />
          </div>
        </div>
        <Banners />
        <Toasts />
      </header>
      <main className="stack">
        <ErrorBoundary key={page}>{children}</ErrorBoundary>
      </main>
      {helpShown && <Help onClose={() => setHelpShown(false)} />}
    </>
  );
}

/** Banners change the header's height, and whatever sticks below it must not slide under it. */
function publishHeight(header: HTMLElement): () => void {
  const size = new ResizeObserver(() =>
    document.documentElement.style.setProperty('--header', `${header.offsetHeight}px`),
  );
  size.observe(header);
  return () => size.disconnect();
}

function Sections({ page }: { page: Route['page'] }) {
  const waiting = useOverview()?.prompts.length ?? 0;
  const seesAll = useMe()?.seesTerminals !== false;
  return (
    <nav aria-label="Sections">
      {SECTIONS.filter(({ pages }) => seesAll || !pages.some((each) => FOR_OPERATORS.includes(each))).map(
        ({ name, href, icon, pages }) => (
          <a key={name} href={href} aria-current={pages.includes(page) ? 'page' : undefined}>
            <Icon name={icon} />
            {name}
            {pages.includes('queue') && waiting > 0 && <span className="count">{waiting}</span>}
          </a>
        ),
      )}
    </nav>
  );
}

function AlertsSwitch() {
  const alerts = useMe()?.alerts;
  const on = useStore(alertsWanted) !== null;
  if (!alerts || !(alerts.bell || alerts.desktop)) return null;
  return on ? (
    <IconButton icon="bell" label="Turn alerts off" onClick={() => alertsWanted.set(null)} />
  ) : (
    <IconButton icon="bellOff" label="Turn alerts on" onClick={() => void turnAlertsOn(alerts)} />
  );
}
