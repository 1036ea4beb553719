import type { ExitMessage } from '#contracts/api/socket';
import { useMayAct } from '../server/live.js';
import { IconButton } from '../ui/icon.js';
import { Note } from '../ui/note.js';
import { hrefs } from '../ui/routes.js';
import { HandBar } from './hand-bar.js';
import { useHandNews } from './use-hand-news.js';
import type { LiveTerminal } from './use-terminal.js';

/** Says whether keys reach the agent, and why not. `quiet` says nothing while all is as usual. */
export function TerminalStatus({ terminal, quiet = false }: { terminal: LiveTerminal; quiet?: boolean }) {
  const { attachment, connection, exit, refusal, agent } = terminal;
  const { runId } = attachment.agent;
  const { news, dismiss } = useHandNews(terminal);
  const mayAct = useMayAct();
  return (
    <div className="hand stack tight" role="status">
      {refusal ? (
        <Note tone="bad">{refusal}</Note>
      ) : exit ? (
        <Note icon="stop">
          {exitInWords(exit)} You can replay it in run <a href={hrefs.run(runId)}>{runId}</a>.
        </Note>
      ) : !connection ? (
        <Note icon="lock" tone="warn">
          Not attached. This screen may be out of date, and keys are dropped.
        </Note>
      ) : !agent ? (
        <Note icon="lock" tone="warn">
          Belay cannot tell who holds this terminal or what it asks, so keys are dropped.
        </Note>
      ) : quiet && agent.hand?.mode !== 'hold' ? null : mayAct ? (
        <HandBar agent={agent} attachment={attachment} connection={connection} />
      ) : (
        <Note icon="eye">This token may only watch.</Note>
      )}
      {news && (
        <Note tone="warn" action={<IconButton icon="cross" label="Dismiss" onClick={dismiss} />}>
          {news}
        </Note>
      )}
    </div>
  );
}

function exitInWords({ status, exitCode, signal }: ExitMessage): string {
  if (status === 'lost') return 'The agent was lost when its runner went down.';
  if (status === 'stopped') return 'The agent was stopped.';
  if (signal !== null) return `The agent was ended by ${signal}.`;
  return exitCode === null ? 'The agent is not running.' : `The agent exited with code ${exitCode}.`;
}
