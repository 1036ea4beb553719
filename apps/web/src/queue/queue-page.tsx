import { useState } from 'react';
import type { Overview } from '#contracts/api/overview';
import { AgentTiles } from '../agents/agent-tiles.js';
import { useKnownOverview } from '../server/live.js';
import { NotKnown } from '../shell/not-known.js';
import { Note } from '../ui/note.js';
import { Empty, Page } from '../page/page.js';
import { useShortcuts } from '../ui/shortcuts.js';
import { counted } from '../ui/format.js';
import { PromptCard } from './prompt-card.js';

/** Each card costs the server a look at a screen. */
const CARDS_AT_ONCE = 20;

export function QueuePage({ linked }: { linked?: string | undefined }) {
  const overview = useKnownOverview();
  useShortcuts({ j: () => select(1), k: () => select(-1), t: openSelectedTerminal });
  const waiting = overview?.prompts.length ?? 0;
  const lead =
    waiting > 0 ? `${counted(waiting, 'prompt')} waiting, oldest first.` : 'What the policy leaves to a person.';
  return (
    <Page title="Queue" lead={lead}>
      {overview ? <Queue overview={overview} linked={linked} /> : <NotKnown />}
    </Page>
  );
}

function Queue({ overview: { prompts, agents }, linked }: { overview: Overview; linked: string | undefined }) {
  const [limit, setLimit] = useState(CARDS_AT_ONCE);
  const shown = prompts.filter(({ id }, index) => index < limit || id === linked);
  return (
    <>
      {linked && !prompts.some(({ id }) => id === linked) && (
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
          linked={prompt.id === linked}
        />
      ))}
      {shown.length < prompts.length && (
        <button onClick={() => setLimit(limit + CARDS_AT_ONCE)}>
          Show more of the other {prompts.length - shown.length}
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

/** The selection is the focus, so it ends with its card and never passes to the next. */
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
