import { useState } from 'react';
import { isAgentAlive } from '#domain/projections/views/describe-status';
import { AgentStatus } from '../agents/agent-status.js';
import { Empty, NoOverview, Page } from '../page/page.js';
import { PromptCard } from '../queue/prompt-card.js';
import { useCardSelection } from '../queue/use-card-selection.js';
import { useKnownOverview } from '../server/live.js';
import { Folder } from '../ui/format.js';
import { IconButton } from '../ui/icon.js';
import { type AgentAddress, hrefs, isSameAgent } from '../ui/routes.js';
import { TerminalScreen } from './terminal-screen.js';
import { TerminalStatus } from './terminal-status.js';
import { useTerminal } from './use-terminal.js';

/** Each is a socket and an emulator. */
const TERMINALS_MAX = 8;

/** The terminals that the address names, or else those of the first live agents. */
export function TerminalsPage({ named }: { named: readonly AgentAddress[] }) {
  const overview = useKnownOverview();
  const live = overview?.agents.filter(isAgentAlive) ?? [];
  const isNotIn = (agents: readonly AgentAddress[]) => (one: AgentAddress) =>
    !agents.some((other) => isSameAgent(one, other));
  // A terminal stays when its agent ends, so that its last screen can be read and the others do not move.
  const [seen, setSeen] = useState<readonly AgentAddress[]>([]);
  const fresh = live.filter(isNotIn(seen));
  if (fresh.length > 0 && seen.length < TERMINALS_MAX) setSeen([...seen, ...fresh]);
  const shown = (named.length > 0 ? named : seen).slice(0, TERMINALS_MAX);
  const others = live.filter(isNotIn(shown));
  const isFull = shown.length === TERMINALS_MAX;
  const show = (agents: readonly AgentAddress[]) => location.replace(hrefs.terminals(agents));
  useCardSelection();

  const add = others.length > 0 && (
    <select
      aria-label="Add a terminal"
      value=""
      disabled={isFull}
      onChange={({ target }) => show([...shown, ...others.filter((agent) => hrefs.agent(agent) === target.value)])}
    >
      <option value="">{isFull ? `Close one to add another (${others.length} not shown)` : 'Add a terminal…'}</option>
      {others.map((agent) => (
        <option key={hrefs.agent(agent)} value={hrefs.agent(agent)}>
          {agent.name} in {agent.cwd.split('/').at(-1)}, run {agent.runId}
        </option>
      ))}
    </select>
  );
  return (
    <Page title="Side by side" lead="Keys go only to the terminal that you have clicked." actions={add}>
      {shown.length === 0 &&
        (overview ? (
          <Empty icon="terminal" title="No agent is running">
            Its terminal shows here once one starts.
          </Empty>
        ) : (
          <NoOverview />
        ))}
      <div className="terminals">
        {shown.map((agent) => (
          <Tile
            key={hrefs.agent(agent)}
            address={agent}
            onClose={shown.length > 1 ? () => show(shown.filter((other) => other !== agent)) : undefined}
          />
        ))}
      </div>
    </Page>
  );
}

function Tile({ address, onClose }: { address: AgentAddress; onClose: (() => void) | undefined }) {
  const terminal = useTerminal(address, { isTile: true });
  const { agent, prompts } = terminal;
  const name = agent?.name ?? address.agentId;
  return (
    <section className="stack tight" aria-label={`${name}, run ${address.runId}`}>
      <div className="tile-head">
        <h2 className="one-line">
          <a href={hrefs.agent(address)}>{name}</a>
        </h2>
        {agent && <AgentStatus agent={agent} />}
        {onClose && <IconButton icon="cross" label={`Close the terminal of ${name}`} onClick={onClose} />}
      </div>
      <TerminalStatus terminal={terminal} quiet />
      {prompts.map((prompt) => (
        <PromptCard key={prompt.id} prompt={prompt} agent={agent} besideTerminal />
      ))}
      <TerminalScreen terminal={terminal}>
        {agent ? <Folder path={agent.cwd} /> : `Run ${address.runId}`}
      </TerminalScreen>
    </section>
  );
}
