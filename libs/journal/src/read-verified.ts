import { GENESIS_HASH, link, type ChainEnd } from './port/chain.js';
import { JournalDamaged } from './port/errors.js';
import type { JournalReader, StoredEvent } from './port/journal.js';

const PAGE_EVENTS = 1_000;

/**
 * Reads a stream in non-empty pages, and checks each event's hash against the event before. On damage it yields the
 * intact events before it, then throws `JournalDamaged`. It cannot tell if events were removed from the stream's end.
 */
export async function* readVerified(
  reader: Pick<JournalReader, 'read'>,
  stream: string,
  after: ChainEnd = { seq: 0, hash: GENESIS_HASH },
): AsyncGenerator<readonly StoredEvent[]> {
  let last = after;
  for (;;) {
    const page = await reader.read(stream, last.seq + 1, PAGE_EVENTS);
    if (page.length === 0) return;
    for (const [index, event] of page.entries()) {
      const follows = event.seq === last.seq + 1;
      if (!follows || event.hash !== link(last.hash, event.body)) {
        if (index > 0) yield page.slice(0, index);
        throw new JournalDamaged(follows ? 'journal_broken_link' : 'journal_gap', stream, last.seq + 1);
      }
      last = event;
    }
    yield page;
  }
}
