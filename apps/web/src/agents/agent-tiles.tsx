import type { AgentView } from '#domain/projections/views/views';
import { paths } from '../ui/routes.js';
import { useMe } from '../server/live.js';
import { AgentStatus } from './agent-status.js';

export function AgentTiles({ agents }: { agents: readonly AgentView[] }) {
  const seesTerminals = useMe()?.seesTerminals;
  return (
    <ul className="tiles">
      {agents.map((agent) => (
        <li key={paths.agent(agent)}>
          <a className="panel row spread" href={`#${seesTerminals ? paths.agent(agent) : paths.run(agent.runId)}`}>
            <strong className="one-line">{agent.name}</strong>
            <AgentStatus agent={agent} />
          </a>
        </li>
      ))}
    </ul>
  );
}
