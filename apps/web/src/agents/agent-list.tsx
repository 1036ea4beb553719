import type { AgentView } from '#domain/projections/views/views';
import { useMe } from '../server/live.js';
import { Badge } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { AgentControls } from './agent-controls.js';
import { AgentCoverage, CoverageGap } from './agent-coverage.js';
import { AgentStatus } from './agent-status.js';

/** The agents of one live run. */
export function AgentList({ agents }: { agents: readonly AgentView[] }) {
  const seesTerminals = useMe()?.seesTerminals;
  return (
    <ul className="panel list">
      {agents.map((agent) => (
        <li key={agent.agentId}>
          <div className="grow">
            <div className="row">
              <strong>{seesTerminals ? <a href={hrefs.agent(agent)}>{agent.name}</a> : agent.name}</strong>
              <AgentStatus agent={agent} />
              <AgentCoverage agent={agent} />
              {agent.holder !== null && <Badge>{agent.holder} holds the terminal</Badge>}
            </div>
            <p className="muted small mono one-line">{agent.command || agent.adapter}</p>
          </div>
          <div className="row">
            <AgentControls agent={agent} />
          </div>
          <CoverageGap agent={agent} />
        </li>
      ))}
    </ul>
  );
}
