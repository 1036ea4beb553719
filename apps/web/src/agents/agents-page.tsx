import type { ConfiguredAgent } from '#contracts/api/http';
import { isAgentAlive } from '#domain/projections/views/describe-status';
import { Empty, Loaded, NoOverview, Page } from '../page/page.js';
import { useKnownOverview, useMe } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { useFetched } from '../server/use-fetched.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Elapsed } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { hrefs } from '../ui/routes.js';
import { Section } from '../ui/section.js';
import { toast } from '../ui/toasts.js';
import { AgentList } from './agent-list.js';

export function AgentsPage() {
  const overview = useKnownOverview();
  const { launches = 'nothing', seesTerminals } = useMe() ?? {};
  const sideBySide = seesTerminals && overview?.agents.some(isAgentAlive) && (
    <a className="button" href={hrefs.terminals([])}>
      <Icon name="columns" /> Side by side
    </a>
  );
  return (
    <Page title="Agents" lead="The agents of every live run." actions={sideBySide}>
      {!overview && <NoOverview />}
      {overview?.runs.length === 0 && (
        <Empty icon="terminal" title="No agent is running">
          <code>belay run -- claude</code> starts one in your project.
        </Empty>
      )}
      {overview?.runs.map(({ runId, startedBy, startedAt }) => (
        <Section
          key={runId}
          title={<a href={hrefs.run(runId)}>Run {runId}</a>}
          aside={
            <p className="muted small">
              Started by {startedBy}, <Elapsed at={startedAt} /> ago
            </p>
          }
        >
          <AgentList agents={overview.agents.filter((agent) => agent.runId === runId)} />
        </Section>
      ))}
      {launches !== 'nothing' && <ConfiguredAgents />}
    </Page>
  );
}

function ConfiguredAgents() {
  const configured = useFetched('/api/configured-agents', {});
  const { locked, send } = useCommand();
  const live = useKnownOverview()?.agents.filter(isAgentAlive);
  const start = async ({ id, name }: ConfiguredAgent, ifRunning: 'refuse' | 'start') => {
    const launched = await send(`Start ${name}`, '/api/configured-agents/{agent}/start', {
      agent: id,
      query: { ifRunning },
    });
    if (!launched) return;
    for (const text of launched.notices) toast({ tone: 'warn', title: name, text });
    location.assign(hrefs.agent({ runId: launched.runId, agentId: launched.agentIds[0] ?? id }));
  };
  return (
    <Section title="Start a new run">
      <Loaded from={configured}>
        {(agents) =>
          agents.length === 0 ? (
            <p className="muted">
              The server's config lists no agents. Add some under <code>agents</code> to start them from here.
            </p>
          ) : (
            <ul className="tiles">
              {agents.map((agent) => {
                const running = live?.find(({ agentId }) => agentId === agent.id);
                return (
                  <li key={agent.id} className="panel row spread">
                    <div className="grow">
                      <strong>{agent.name}</strong>
                      <p className="muted small">
                        {running ? <a href={hrefs.agent(running)}>Already running</a> : agent.adapter}
                      </p>
                    </div>
                    {running ? (
                      <ConfirmButton
                        question={`Start a second ${agent.name}?`}
                        consequence={`One is running in run ${running.runId}. Both may then work on the same files.`}
                        verb="Start another"
                        disabled={locked}
                        onConfirm={() => void start(agent, 'start')}
                      >
                        Start another
                      </ConfirmButton>
                    ) : (
                      <button
                        aria-label={`Start ${agent.name}`}
                        disabled={locked || !live}
                        onClick={() => void start(agent, 'refuse')}
                      >
                        <Icon name="play" /> Start
                      </button>
                    )}
                  </li>
                );
              })}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
