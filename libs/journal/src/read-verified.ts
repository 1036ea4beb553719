import { GENESIS_HASH, link, type ChainEnd } from './chain.js';
import { JournalDamaged } from './errors.js';
import type { JournalReader, StoredEvent } from './journal.js';

const PAGE_EVENTS = 1_000;

/**
 * A stream in pages, none empty, each event checked against the one before. At damage it yields all that is intact
 * before it, then throws `JournalDamaged`. A chain cannot show that events were removed from its end.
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
