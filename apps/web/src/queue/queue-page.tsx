import { Fragment, useState } from 'react';
import type { Overview } from '#contracts/api/overview';
import { AgentTiles } from '../agents/agent-tiles.js';
import { Empty, NoOverview, Page } from '../page/page.js';
import { useKnownOverview } from '../server/live.js';
import { Folder, pluralize } from '../ui/format.js';
import { Note } from '../ui/note.js';
import { isSameAgent } from '../ui/routes.js';
import { Store, useStore } from '../ui/store.js';
import { PromptCard } from './prompt-card.js';
import { folderOf, matches, NO_FILTER, QueueFilter } from './queue-filter.js';
import { useCardSelection } from './use-card-selection.js';

/** Each card makes the server read an agent's screen, so only this many are shown at first. */
const CARDS_AT_ONCE = 20;
/** With more cards than this, each shows its agent's screen only if it must, or when asked to. */
const FULL_CARDS_MAX = 3;

/** It outlasts a visit to a terminal, but not the tab, where it could hide tomorrow's prompts. */
const chosenFilter = new Store(NO_FILTER);

export function QueuePage({ linkedId }: { linkedId?: string | undefined }) {
  const overview = useKnownOverview();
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
  const showMore = () => setLimit(limit + CARDS_AT_ONCE);
  useCardSelection(showMore);
  const filter = useStore(chosenFilter);
  const all = prompts.map((prompt) => ({ prompt, agent: agents.find((agent) => isSameAgent(agent, prompt)) }));
  const matching = all.filter((waiting) => matches(filter, waiting) || waiting.prompt.id === linkedId);
  // A group keeps its place as its oldest prompts go.
  if (filter.byFolder) matching.sort((one, other) => folderOf(one).localeCompare(folderOf(other)));
  const shown = matching.filter(({ prompt }, index) => index < limit || prompt.id === linkedId);
  const folders = shown.map(folderOf);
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
      {(all.length > 1 || filter !== NO_FILTER) && (
        <QueueFilter all={all} filter={filter} onChange={(changed) => chosenFilter.set(changed)} />
      )}
      {matching.length < all.length && (
        <Note action={<button onClick={() => chosenFilter.set(NO_FILTER)}>Show all</button>}>
          The filter hides {pluralize(all.length - matching.length, 'waiting prompt')}.
        </Note>
      )}
      {shown.map(({ prompt, agent }, at) => (
        <Fragment key={prompt.id}>
          {filter.byFolder && agent?.cwd && folders[at] !== folders[at - 1] && (
            <h2>
              <Folder path={agent.cwd} />
            </h2>
          )}
          <PromptCard
            prompt={prompt}
            agent={agent}
            linked={prompt.id === linkedId}
            compact={matching.length > FULL_CARDS_MAX}
          />
        </Fragment>
      ))}
      {shown.length < matching.length && (
        <button onClick={showMore}>Show more ({matching.length - shown.length} not shown)</button>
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
