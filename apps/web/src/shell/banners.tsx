import type { ReactNode } from 'react';
import type { Overview } from '#contracts/api/overview';
import type { AgentView } from '#domain/projections/views/views';
import { paths } from '../ui/routes.js';
import { connection, useMayAct, useMe } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { Icon } from '../ui/icon.js';
import { useStore } from '../ui/store.js';

const UNAVAILABLE: Record<Overview['unavailable'][number], string> = {
  projector: 'Nothing is known of agents or prompts until it is back.',
  supervisor: 'Agents live on, but nothing can be answered or typed until it is back.',
  runner: 'An answer to one of its agents would be uncertain.',
};

/** What is wrong, on every page, for as long as it is. */
export function Banners() {
  const state = useStore(connection);
  const { agents = [], unavailable = [] } = typeof state === 'string' ? {} : state;
  const frozenBy = (cause: AgentView['frozenBy']) => agents.filter((agent) => agent.frozenBy === cause);
  const failedRuns = new Set(frozenBy('audit_unavailable').map(({ runId }) => runId));
  return (
    <div className="banners" role="alert">
      {state === 'lost' && (
        <Banner title="Connection lost.">Prompts may be waiting. Nothing is sent while Belay reconnects.</Banner>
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
        <FrozenSession key={paths.agent(agent)} agent={agent} />
      ))}
    </div>
  );
}

function FailedJournal({ runId }: { runId: string }) {
  const { locked, send } = useCommand();
  const thaw = useMayAct() && (
    <button disabled={locked} onClick={() => void send(`Thaw run ${runId}`, `${paths.run(runId)}/thaw`)}>
      Thaw
    </button>
  );
  return (
    <Banner title={`The journal has failed, and run ${runId} is frozen.`} action={thaw}>
      Mend the cause, such as a full disk, then thaw it.
    </Banner>
  );
}

function FrozenSession({ agent: { name, uncertainDeliveries } }: { agent: AgentView }) {
  const [deliveryId] = uncertainDeliveries;
  const investigate = useMe()?.seesTerminals && deliveryId && (
    <a className="button" href={`#${paths.delivery(deliveryId)}`}>
      Investigate
    </a>
  );
  return (
    <Banner title={`${name} is frozen.`} action={investigate}>
      A write to it is uncertain, so it takes no input.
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
