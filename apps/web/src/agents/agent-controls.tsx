import { isAgentAlive } from '#domain/projections/views/describe-status';
import type { AgentView } from '#domain/projections/views/views';
import { useMayAct, useOverview } from '../server/live.js';
import { useCommand } from '../server/use-command.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Icon } from '../ui/icon.js';

export function AgentControls({ agent }: { agent: AgentView }) {
  const { locked, send } = useCommand();
  // A task is started by its plan, never by hand.
  const isTask = Boolean(useOverview()?.runs.find(({ runId }) => runId === agent.runId)?.plan);
  if (!useMayAct() || (isTask && !isAgentAlive(agent))) return null;
  const input = { run: agent.runId, agent: agent.agentId };
  const command = (verb: string, action: 'start' | 'restart' | 'stop') => () =>
    void send(`${verb} ${agent.name}`, `/api/runs/{run}/agents/{agent}/${action}`, input);
  if (!isAgentAlive(agent)) {
    return (
      <button disabled={locked} onClick={command('Start', 'start')}>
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
          onConfirm={command('Restart', 'restart')}
        >
          <Icon name="restart" /> Restart
        </ConfirmButton>
      )}
      <ConfirmButton
        question={`Stop ${agent.name}?`}
        consequence="Its process is ended, with whatever it is doing."
        verb="Stop"
        disabled={locked}
        onConfirm={command('Stop', 'stop')}
      >
        <Icon name="stop" /> Stop
      </ConfirmButton>
    </>
  );
}
