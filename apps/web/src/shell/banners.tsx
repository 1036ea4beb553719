import type { ReactNode } from 'react';
import type { Overview } from '#contracts/api/overview';
import type { AgentView } from '#domain/projections/views/views';
import { connection, useMayAct, useMe } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { Sentence } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { hrefs } from '../ui/routes.js';
import { useStore } from '../ui/store.js';

const UNAVAILABLE: Record<Overview['unavailable'][number], string> = {
  projector: 'Agents and prompts cannot be listed until it is back.',
  supervisor: 'Agents keep running, but nothing can be answered or typed until it is back.',
  runner: 'If you answer one of its agents, Belay cannot tell whether the answer arrived.',
};

const SERVER_MAY_BE_GONE =
  'Prompts may be waiting. A command started this server, and the next one will have another address. Run `belay web` for a new link.';

/** Outages and frozen agents, shown on every page while they last. */
export function Banners() {
  const state = useStore(connection);
  const isOnDemand = useMe()?.isOnDemand;
  const { agents = [], unavailable = [] } = typeof state === 'string' ? {} : state;
  const frozenBy = (cause: AgentView['frozenBy']) => agents.filter((agent) => agent.frozenBy === cause);
  const failedRuns = new Set(frozenBy('audit_unavailable').map(({ runId }) => runId));
  return (
    <div className="banners" role="alert">
      {state === 'lost' && (
        <Banner title="Connection lost.">
          {isOnDemand ? (
            <Sentence text={SERVER_MAY_BE_GONE} />
          ) : (
            'Prompts may be waiting. Nothing is sent while Belay reconnects.'
          )}
        </Banner>
      )}
      {unavailable.map((service) => (
        <Banner key={service} title={`${service === 'runner' ? 'A' : 'The'} ${service} does not answer.`}>
          {UNAVAILABLE[service]}
        </Banner>
      ))}
      {[...failedRuns].map((runId) => (
        <FailedJournal key={runId} runId={runId} />
      ))}
      {frozenBy('delivery_uncertain').map((agent) => (
        <FrozenSession key={hrefs.agent(agent)} agent={agent} />
      ))}
    </div>
  );
}

function FailedJournal({ runId }: { runId: string }) {
  const { locked, send } = useCommand();
  const thaw = useMayAct() && (
    <button disabled={locked} onClick={() => void send(`Thaw run ${runId}`, '/api/runs/{run}/thaw', { run: runId })}>
      Thaw
    </button>
  );
  return (
    <Banner title={`The journal has failed, and run ${runId} is frozen.`} action={thaw}>
      Fix the cause, such as a full disk, then thaw the run so that it takes input again.
    </Banner>
  );
}

function FrozenSession({ agent: { name, uncertainDeliveries } }: { agent: AgentView }) {
  const [deliveryId] = uncertainDeliveries;
  const investigate = useMe()?.seesTerminals && deliveryId && (
    <a className="button" href={hrefs.delivery(deliveryId)}>
      Investigate
    </a>
  );
  return (
    <Banner title={`${name} is frozen.`} action={investigate}>
      Belay cannot tell whether the last input reached it, so it takes no more.
    </Banner>
  );
}

function Banner({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <div className="banner">
      <Icon name="warning" />
      <p>
        <strong>{title}</strong> {children}
      </p>
      {action}
    </div>
  );
}
