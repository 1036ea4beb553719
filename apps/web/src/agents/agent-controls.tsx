import type { AgentView } from '#domain/projections/views/views';
import { paths } from '../ui/routes.js';
import { useMayAct, useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Icon } from '../ui/icon.js';
import { isUp } from './agent-status.js';

export function AgentControls({ agent }: { agent: AgentView }) {
  const { locked, send } = useCommand();
  // Only its plan starts a task.
  const isTask = Boolean(useOverview()?.runs.find(({ runId }) => runId === agent.runId)?.plan);
  if (!useMayAct() || (isTask && !isUp(agent))) return null;
  const order = (verb: string) => () =>
    void send(`${verb} ${agent.name}`, `${paths.agent(agent)}/${verb.toLowerCase()}`);
  if (!isUp(agent)) {
    return (
      <button disabled={locked} onClick={order('Start')}>
        <Icon name="play" /> Start
      </button>
    );
  }
  return (
    <>
      {!isTask && (
        <ConfirmButton
          question={`Restart ${agent.name}?`}
          consequence="Its process is ended, with whatever it is doing, and a new one is started."
          verb="Restart"
          disabled={locked}
          onConfirm={order('Restart')}
        >
          <Icon name="restart" /> Restart
        </ConfirmButton>
      )}
      <ConfirmButton
        question={`Stop ${agent.name}?`}
        consequence="Its process is ended, with whatever it is doing."
        verb="Stop"
        disabled={locked}
        onConfirm={order('Stop')}
      >
        <Icon name="stop" /> Stop
      </ConfirmButton>
    </>
  );
}
