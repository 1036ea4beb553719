import { useEffect } from 'react';
import { AgentsPage } from './agents/agents-page.js';
import { CasePage } from './forensics/case-page.js';
import { ForensicsPage } from './forensics/forensics-page.js';
import { NoticePage } from './notice/notice-page.js';
import { Empty, Page } from './page/page.js';
import { PolicyPage } from './policy/policy-page.js';
import { QueuePage } from './queue/queue-page.js';
import { RunPage } from './runs/run-page.js';
import { RunsPage } from './runs/runs-page.js';
import { SearchPage } from './search/search-page.js';
import { sessionToken } from './server/api.js';
import { useMe, watchServer } from './server/live.js';
import { Shell } from './shell/shell.js';
import { SignInPage } from './shell/sign-in-page.js';
import { StatisticsPage } from './statistics/statistics-page.js';
import { TerminalPage } from './terminal/terminal-page.js';
import { TerminalsPage } from './terminal/terminals-page.js';
import { hrefs, type Route, useRoute } from './ui/routes.js';
import { useStore } from './ui/store.js';

export function App() {
  const token = useStore(sessionToken);
  const route = useRoute();
  if (route.page === 'notice') return <NoticePage key={route.pass} promptId={route.promptId} pass={route.pass} />;
  return token === null ? <SignInPage /> : <SignedIn key={token} route={route} />;
}

function SignedIn({ route }: { route: Route }) {
  useEffect(() => watchServer(), []);
  return (
    <Shell route={route}>
      <RoutedPage route={route} />
    </Shell>
  );
}

function RoutedPage({ route }: { route: Route }) {
  const me = useMe();
  if (!me) return <Page title="Connecting…" />;
  if (!me.seesTerminals && ['terminal', 'terminals', 'policy', 'search', 'forensics', 'case'].includes(route.page)) {
    return (
      <Page title="For operators">
        <Empty icon="lock" title="This token sees no terminals">
          Terminals, screens, replays, actions, forensics and the policy can hold secrets, so this server shows them to
          operators only.
        </Empty>
      </Page>
    );
  }
  switch (route.page) {
    case 'queue':
      return <QueuePage linkedId={route.promptId} />;
    case 'agents':
      return <AgentsPage />;
    case 'terminal':
      return <TerminalPage key={hrefs.agent(route)} runId={route.runId} agentId={route.agentId} />;
    case 'terminals':
      return <TerminalsPage named={route.agents} />;
    case 'policy':
      return <PolicyPage />;
    case 'runs':
      return <RunsPage filters={route.filters} />;
    case 'search':
      return <SearchPage filters={route.filters} />;
    case 'run':
      return <RunPage key={route.runId} runId={route.runId} />;
    case 'forensics':
      return <ForensicsPage />;
    case 'case':
      return <CasePage key={route.deliveryId} deliveryId={route.deliveryId} />;
    case 'statistics':
      return <StatisticsPage />;
    case 'unknown':
      return (
        <Page title="No such page">
          <Empty icon="search" title="Belay has no page at this address">
            <a href="#/">Go to the queue</a>
          </Empty>
        </Page>
      );
  }
}
