import type { ConfiguredAgent, Launched } from '#contracts/api/http';
import { goTo, paths } from '../ui/routes.js';
import { useKnownOverview, useMe } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { NotKnown } from '../shell/not-known.js';
import { toast } from '../ui/toasts.js';
import { Icon } from '../ui/icon.js';
import { Empty, Loaded, Page } from '../page/page.js';
import { Since } from '../ui/format.js';
import { AgentList } from './agent-list.js';

export function AgentsPage() {
  const overview = useKnownOverview();
  const launches = useMe()?.launches ?? 'nothing';
  return (
    <Page title="Agents" lead="The agents of every live run.">
      {!overview && <NotKnown />}
      {overview?.runs.length === 0 && (
        <Empty icon="terminal" title="No agent is running">
          <code>belay run -- claude</code> starts one in your project.
        </Empty>
      )}
      {overview?.runs.map(({ runId, startedBy, startedAt }) => (
        <section key={runId} className="stack tight">
          <div className="row spread">
            <h2>
              <a href={`#${paths.run(runId)}`}>Run {runId}</a>
            </h2>
            <p className="muted small">
              Started by {startedBy}, <Since at={startedAt} /> ago
            </p>
          </div>
          <AgentList agents={overview.agents.filter((agent) => agent.runId === runId)} />
        </section>
      ))}
      {launches !== 'nothing' && <ConfiguredAgents />}
    </Page>
  );
}

function ConfiguredAgents() {
  const configured = useFetched<ConfiguredAgent[]>('/configured-agents');
  const { locked, send } = useCommand();
  const start = async ({ id, name }: ConfiguredAgent) => {
    const launched = await send<Launched>(`Start ${name}`, `/configured-agents/${encodeURIComponent(id)}/start`);
    if (!launched) return;
    for (const text of launched.notices) toast({ tone: 'warn', title: name, text });
    goTo(paths.agent({ runId: launched.runId, agentId: launched.agentIds[0] ?? id }));
  };
  return (
    <section className="stack tight">
      <h2>Start a new run</h2>
      <Loaded from={configured}>
        {(agents) =>
          agents.length === 0 ? (
            <p className="muted">
              The agents under <code>agents</code> in the server's config can be started from here. It has none.
            </p>
          ) : (
            <ul className="tiles">
              {agents.map((agent) => (
                <li key={agent.id} className="panel row spread">
                  <div className="grow">
                    <strong>{agent.name}</strong>
                    <p className="muted small">{agent.adapter}</p>
                  </div>
                  <button aria-label={`Start ${agent.name}`} disabled={locked} onClick={() => void start(agent)}>
                    <Icon name="play" /> Start
                  </button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </section>
  );
}
