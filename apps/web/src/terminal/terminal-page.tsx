import { useEffect, useState } from 'react';
import type { ExitMessage } from '#contracts/api/socket';
import { describeCoverage } from '#domain/projections/views/describe-coverage';
import { isAgentAlive } from '#domain/projections/views/describe-status';
import { AgentControls } from '../agents/agent-controls.js';
import { AgentCoverage, CoverageGap } from '../agents/agent-coverage.js';
import { AgentStatus } from '../agents/agent-status.js';
import { Page } from '../page/page.js';
import { PromptCard } from '../queue/prompt-card.js';
import { useConnected, useKnownOverview, useMayAct } from '../server/live.js';
import { namesOf } from '../shell/people.js';
import { Icon } from '../ui/icon.js';
import { Note } from '../ui/note.js';
import { type AgentAddress, hrefs } from '../ui/routes.js';
import { useStore } from '../ui/store.js';
import { Attachment } from './attachment.js';
import { HandBar } from './hand-bar.js';
import { KeyBar } from './key-bar.js';
import { SearchBox } from './search-box.js';

export function TerminalPage({ runId, agentId }: AgentAddress) {
  const [attachment] = useState(() => new Attachment({ runId, agentId }));
  const { connection, exit, refusal } = useStore(attachment.state);
  const [overview, connected, mayAct] = [useKnownOverview(), useConnected(), useMayAct()];
  const isThis = (other: AgentAddress | null) => other?.runId === runId && other.agentId === agentId;
  const agent = overview?.agents.find(isThis);
  const prompts = overview?.prompts.filter(isThis) ?? [];
  const cardsOf = (held: boolean) =>
    prompts
      .filter((prompt) => prompt.held === held)
      .map((prompt) => <PromptCard key={prompt.id} prompt={prompt} agent={agent} besideTerminal />);
  const watchers = namesOf(overview?.present.filter(({ terminal }) => isThis(terminal)) ?? []);
  const typing = mayAct && connection !== undefined;
  const holdsHand = typing && agent?.hand?.connection === connection && agent.hand.mode === 'hold';
  const startedAgain = exit !== undefined && agent !== undefined && isAgentAlive(agent);
  const { mount } = attachment;

  // A terminal may be silent for hours, so a dead connection is detected by the overview's socket instead.
  useEffect(() => {
    if (connected) attachment.attach();
    return () => attachment.detach();
  }, [attachment, connected]);
  useEffect(() => {
    if (startedAgain) attachment.attach();
  }, [attachment, startedAgain]);
  useEffect(() => attachment.permit({ typing, holdsHand }), [attachment, typing, holdsHand]);

  const run = <a href={hrefs.run(runId)}>{runId}</a>;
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
          Run {run}
          {agent?.cwd && ` · ${agent.cwd}`}
        </>
      }
      actions={agent && <AgentControls agent={agent} />}
    >
      {agent && <CoverageGap agent={agent} />}
      <div className="hand" role="status">
        {refusal ? (
          <Note tone="bad">{refusal}</Note>
        ) : exit ? (
          <Note icon="stop">
            {exitInWords(exit)} You can replay it in run {run}.
          </Note>
        ) : !connection || !agent ? (
          <Note icon="lock">Not attached. This screen may be out of date, and keys are dropped.</Note>
        ) : mayAct ? (
          <HandBar agent={agent} attachment={attachment} connection={connection} />
        ) : (
          <Note icon="eye">This token may only watch.</Note>
        )}
      </div>
      {/* The screen shows nothing of a held prompt, so its card comes first. */}
      {cardsOf(true)}
      <div className={`screen ${connection || exit ? '' : 'stale'}`}>
        <div className="screen-head">
          <span className="one-line">
            <Icon name="eye" /> {watchers.length > 0 ? `Watching: ${watchers.join(', ')}` : 'Terminal'}
          </span>
          <SearchBox attachment={attachment} />
        </div>
        <div className="emulator">
          <div ref={mount} />
        </div>
      </div>
      {mayAct && <KeyBar agent={{ runId, agentId }} attachment={attachment} holdsHand={holdsHand} disabled={!typing} />}
      {cardsOf(false)}
      {agent && !describeCoverage(agent)?.isGap && agent.notes.map((note) => <Note key={note}>{note}</Note>)}
    </Page>
  );
}

function exitInWords({ status, exitCode, signal }: ExitMessage): string {
  if (status === 'lost') return 'The agent was lost when its runner went down.';
  if (status === 'stopped') return 'The agent was stopped.';
  if (signal !== null) return `The agent was ended by ${signal}.`;
  return exitCode === null ? 'The agent is not running.' : `The agent exited with code ${exitCode}.`;
}
