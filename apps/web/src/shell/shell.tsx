import { type ReactNode, useEffect, useState } from 'react';
import type { Route } from '../ui/routes.js';
import { useMe, useOverview } from '../server/live.js';
import { Icon, type IconName } from '../ui/icon.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { useStore } from '../ui/store.js';
import { alertsWanted, alertToPrompts, turnAlertsOn } from './alerts.js';
import { Banners } from './banners.js';
import { Help } from './help.js';
import { PageGuard } from '../page/error-boundary.js';
import { People } from './people.js';
import { useTheme } from './theme.js';
import { Toasts } from '../ui/toasts.js';

const SECTIONS: readonly { name: string; href: string; icon: IconName; pages: readonly Route['page'][] }[] = [
  { name: 'Queue', href: '#/', icon: 'queue', pages: ['queue'] },
  { name: 'Agents', href: '#/agents', icon: 'terminal', pages: ['agents', 'terminal'] },
  { name: 'Runs', href: '#/runs', icon: 'history', pages: ['runs', 'run'] },
  { name: 'Forensics', href: '#/deliveries', icon: 'search', pages: ['forensics', 'case'] },
  { name: 'Statistics', href: '#/statistics', icon: 'chart', pages: ['statistics'] },
];

export function Shell({ route: { page }, children }: { route: Route; children: ReactNode }) {
  const [helping, setHelping] = useState(false);
  useShortcuts({ '?': () => setHelping(true) });
  useEffect(() => alertToPrompts(), []);
  useEffect(() => () => scrollTo(0, 0), [page]);
  return (
    <>
      <header className="top">
        <div className="top-bar">
          <a className="brand" href="#/">
            <img src="/icon.svg" alt="" />
            Belay
          </a>
          <Sections page={page} />
          <div className="tools">
            <AlertsSwitch />
            <ThemeSwitch />
            <Tool icon="keyboard" label="Keyboard shortcuts" className="wide-only" onClick={() => setHelping(true)} />
            <People />
          </div>
        </div>
        <Banners />
      </header>
      <main className="stack">
        <PageGuard key={page}>{children}</PageGuard>
      </main>
      <Toasts />
      {helping && <Help onClose={() => setHelping(false)} />}
    </>
  );
}

function Sections({ page }: { page: Route['page'] }) {
  const waiting = useOverview()?.prompts.length ?? 0;
  const seesForensics = useMe()?.seesTerminals !== false;
  return (
    <nav aria-label="Sections">
      {SECTIONS.filter(({ pages }) => seesForensics || !pages.includes('forensics')).map(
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
    <Tool icon="bell" label="Turn alerts off" onClick={() => alertsWanted.set(null)} />
  ) : (
    <Tool icon="bellOff" label="Turn alerts on" onClick={() => void turnAlertsOn(alerts)} />
  );
}

function ThemeSwitch() {
  const { theme, next, change } = useTheme();
  return <Tool icon={theme} label={`Theme: ${theme}. Change to ${next}`} onClick={change} />;
}

function Tool(props: { icon: IconName; label: string; className?: string; onClick: () => void }) {
  const { icon, label, className = '', onClick } = props;
  return (
    <button className={`quiet square ${className}`} aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
