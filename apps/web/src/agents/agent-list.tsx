import { spendInWords } from '#domain/projections/views/describe-usage';
import type { AgentView } from '#domain/projections/views/views';
import { useMe } from '../server/live.js';
import { Badge } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { AgentControls } from './agent-controls.js';
import { AgentCoverage, CoverageGap } from './agent-coverage.js';
import { AgentStatus } from './agent-status.js';

/** The agents of one run. Once that has ended, a name leads to the agent's last screen. */
export function AgentList({ agents, ended }: { agents: readonly AgentView[]; ended?: boolean }) {
  const seesTerminals = useMe()?.seesTerminals;
  const hrefOf = (agent: AgentView) =>
    ended ? hrefs.moment(agent.runId, { agentId: agent.agentId }) : hrefs.agent(agent);
  return (
    <ul className="panel list">
      {agents.map((agent) => (
        <li key={agent.agentId}>
          <div className="grow">
            <div className="row">
              <strong>{seesTerminals ? <a href={hrefOf(agent)}>{agent.name}</a> : agent.name}</strong>
              <AgentStatus agent={agent} />
              <AgentCoverage agent={agent} />
              <span className="muted small">{spendInWords(agent.usage)}</span>
              {agent.holder !== null && <Badge>{agent.holder} holds the terminal</Badge>}
            </div>
            <p className={`muted small mono ${ended ? '' : 'one-line'}`}>{agent.command || agent.adapter}</p>
            {ended && agent.cwd && <p className="muted small">in {agent.cwd}</p>}
          </div>
          <div className="row">{!ended && <AgentControls agent={agent} />}</div>
          <CoverageGap agent={agent} />
        </li>
      ))}
    </ul>
  );
}
