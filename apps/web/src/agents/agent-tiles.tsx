import type { AgentView } from '#domain/projections/views/views';
import { useMe } from '../server/live.js';
import { hrefs } from '../ui/routes.js';
import { AgentCoverage } from './agent-coverage.js';
import { AgentStatus } from './agent-status.js';

export function AgentTiles({ agents }: { agents: readonly AgentView[] }) {
  const seesTerminals = useMe()?.seesTerminals;
  return (
    <ul className="tiles">
      {agents.map((agent) => (
        <li key={hrefs.agent(agent)}>
          <a className="panel row spread" href={seesTerminals ? hrefs.agent(agent) : hrefs.run(agent.runId)}>
            <strong className="one-line">{agent.name}</strong>
            <AgentStatus agent={agent} />
            <AgentCoverage agent={agent} />
          </a>
        </li>
      ))}
    </ul>
  );
}
