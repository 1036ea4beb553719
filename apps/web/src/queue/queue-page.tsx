import { useState } from 'react';
import type { Overview } from '#contracts/api/overview';
import { AgentTiles } from '../agents/agent-tiles.js';
import { Empty, NoOverview, Page } from '../page/page.js';
import { useKnownOverview } from '../server/live.js';
import { pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { PromptCard } from './prompt-card.js';

/** Each card makes the server read an agent's screen, so only this many are shown at first. */
const CARDS_AT_ONCE = 20;

export function QueuePage({ linkedId }: { linkedId?: string | undefined }) {
  const overview = useKnownOverview();
  useShortcuts({ j: () => select(1), k: () => select(-1), t: openSelectedTerminal });
  const waiting = overview?.prompts.length ?? 0;
  const lead =
    waiting > 0 ? `${pluralize(waiting, 'prompt')} waiting, oldest first.` : 'Prompts that need a person to answer.';
  return (
    <Page title="Queue" lead={lead}>
      {overview ? <Queue overview={overview} linkedId={linkedId} /> : <NoOverview />}
    </Page>
  );
}

function Queue({ overview: { prompts, agents }, linkedId }: { overview: Overview; linkedId: string | undefined }) {
  const [limit, setLimit] = useState(CARDS_AT_ONCE);
  const shown = prompts.filter(({ id }, index) => index < limit || id === linkedId);
  return (
    <>
      {linkedId && !prompts.some(({ id }) => id === linkedId) && (
        <Note>The prompt that this link leads to is no longer pending.</Note>
      )}
      {prompts.length === 0 && (
        <Empty icon="check" title="Nothing is waiting">
          A prompt shows here as soon as an agent asks something that the policy does not answer.
        </Empty>
      )}
      {shown.map((prompt) => (
        <PromptCard
          key={prompt.id}
          prompt={prompt}
          agent={agents.find(({ runId, agentId }) => runId === prompt.runId && agentId === prompt.agentId)}
          linked={prompt.id === linkedId}
        />
      ))}
      {shown.length < prompts.length && (
        <button onClick={() => setLimit(limit + CARDS_AT_ONCE)}>
          Show more ({prompts.length - shown.length} not shown)
        </button>
      )}
      {agents.length > 0 && (
        <section className="stack">
          <h2>Agents</h2>
          <AgentTiles agents={agents} />
        </section>
      )}
    </>
  );
}

/** The selected card is the one with the focus, so when it goes, the selection does not pass to the next card. */
const selectedCard = () => document.activeElement?.closest<HTMLElement>('.prompt');

function select(step: 1 | -1): void {
  const cards = [...document.querySelectorAll<HTMLElement>('.prompt')];
  const selected = selectedCard();
  const next = selected
    ? (cards[cards.indexOf(selected) + step] ?? selected)
    : (cards.find((card) => card.matches('.linked')) ?? cards[0]);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.offsetHeight > innerHeight * 0.7 ? 'start' : 'center' });
}

function openSelectedTerminal(): void {
  const terminal = selectedCard()?.dataset.terminal;
  if (terminal) location.hash = terminal;
}
