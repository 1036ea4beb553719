import { describeCoverage } from '#domain/projections/views/describe-coverage';
import { AgentControls } from '../agents/agent-controls.js';
import { AgentCoverage, CoverageGap } from '../agents/agent-coverage.js';
import { AgentStatus } from '../agents/agent-status.js';
import { Page } from '../page/page.js';
import { PromptCard } from '../queue/prompt-card.js';
import { useCardSelection } from '../queue/use-card-selection.js';
import { useMayAct } from '../server/live.js';
import { namesOf } from '../shell/people.js';
import { Folder } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { Note } from '../ui/note.js';
import { type AgentAddress, hrefs } from '../ui/routes.js';
import { KeyBar } from './key-bar.js';
import { SearchBox } from './search-box.js';
import { TerminalScreen } from './terminal-screen.js';
import { TerminalStatus } from './terminal-status.js';
import { useTerminal } from './use-terminal.js';

export function TerminalPage({ runId, agentId }: AgentAddress) {
  const terminal = useTerminal({ runId, agentId });
  const { agent, prompts, attachment } = terminal;
  const mayAct = useMayAct();
  const watchers = namesOf(terminal.present);
  useCardSelection();

  return (
    <Page
      title={agent?.name ?? agentId}
      badge={
        agent && (
          <>
            <AgentStatus agent={agent} />
            <AgentCoverage agent={agent} />
          </>
        )
      }
      lead={
        <>
          Run <a href={hrefs.run(runId)}>{runId}</a>
          {agent?.cwd && <Folder path={agent.cwd} />}
        </>
      }
      actions={agent && <AgentControls agent={agent} />}
    >
      {agent && <CoverageGap agent={agent} />}
      <div className="pinned stack tight">
        <TerminalStatus terminal={terminal} />
        {prompts.length > 0 && (
          <div className="pinned-cards stack tight" role="group" aria-label="Prompts" tabIndex={0}>
            {prompts.map((prompt) => (
              <PromptCard key={prompt.id} prompt={prompt} agent={agent} besideTerminal />
            ))}
          </div>
        )}
      </div>
      <TerminalScreen terminal={terminal}>
        <span className="one-line">
          <Icon name="eye" /> {watchers.length > 0 ? `Watching: ${watchers.join(', ')}` : 'Terminal'}
        </span>
        <SearchBox attachment={attachment} />
      </TerminalScreen>
      {mayAct && <KeyBar terminal={terminal} />}
      {agent && !describeCoverage(agent)?.isGap && agent.notes.map((note) => <Note key={note}>{note}</Note>)}
    </Page>
  );
}
