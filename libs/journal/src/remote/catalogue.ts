import { setTimeout as sleep } from 'node:timers/promises';
import type { StreamHead } from '../port/journal.js';
import type { Entry, Listing, Server, Tail } from './server.js';

const TRIES = 50;
const BACK_OFF_MS = 20;
const TAILS_AT_ONCE = 64;

type Found = Tail & { readonly stream: string };

/**
 * The log of which streams exist and which are open. The server cannot write to it and to a stream atomically. So a
 * stream is listed before its first commit, and marked as closed only after its closing commit. A crash in between
 * leaves a name too many, never one too few, and readers check each name against the stream itself.
 */
export class Catalogue {
  private lastUpdate: Promise<unknown> = Promise.resolve();

  constructor(private readonly server: Server) {}

  /** Resolves to the entry's position. */
  add(stream: string): Promise<number> {
    return this.update((open) => ({ stream, open: open.includes(stream) ? open : [...open, stream] }));
  }

  async markClosed(closed: readonly string[]): Promise<void> {
    await this.update((open) => {
      const rest = open.filter((stream) => !closed.includes(stream));
      return rest.length < open.length ? { stream: null, open: rest } : undefined;
    });
  }

  /** The streams that are listed as open, oldest first. Some may have closed. */
  async listedOpen(): Promise<StreamHead[]> {
    return (await this.oldestFirst((await this.server.lastListing())?.open ?? [])).map(toHead);
  }

  async *closed(): AsyncGenerator<StreamHead> {
    for await (const listing of this.server.listings('oldest first')) {
      const found = await this.streamOf(listing);
      if (found && found.closedAtSeq !== null) yield toHead(found);
    }
  }

  async find(prefix: string, limit: number): Promise<StreamHead[]> {
    if (prefix !== '') {
      const found = await this.oldestFirst(await this.server.namesStartingWith(prefix));
      return found.reverse().slice(0, limit).map(toHead);
    }
    const heads: StreamHead[] = [];
    for await (const listing of this.server.listings('newest first')) {
      if (heads.length >= limit) break;
      const found = await this.streamOf(listing);
      if (found) heads.push(toHead(found));
    }
    return heads;
  }

  /** Deletes the oldest entries, up to the first whose stream still exists. */
  async trim(): Promise<void> {
    // Read first: a missing stream that this entry does not list as open was removed, and is not just about to begin.
    const last = await this.server.lastListing();
    if (!last) return;
    let passed = 0;
    for await (const listing of this.server.listings('oldest first')) {
      const open = listing.stream !== null && last.open.includes(listing.stream);
      if (open || listing.position >= last.position || (await this.streamOf(listing))) {
        if (passed > 0) await this.server.forgetListingsBefore(listing.position);
        return;
      }
      passed++;
    }
  }

  /** Retries and competing writers can list a stream twice. Only the entry that its commits point to counts. */
  private async streamOf({ stream, position }: Listing): Promise<Found | undefined> {
    if (stream === null) return undefined;
    const tail = await this.server.tail(stream);
    return tail?.listedAt === position ? { ...tail, stream } : undefined;
  }

  private async oldestFirst(streams: readonly string[]): Promise<Found[]> {
    const found: Found[] = [];
    const look = async (stream: string) => {
      const tail = await this.server.tail(stream);
      if (tail) found.push({ ...tail, stream });
    };
    for (let at = 0; at < streams.length; at += TAILS_AT_ONCE) {
      await Promise.all(streams.slice(at, at + TAILS_AT_ONCE).map(look));
    }
    return found.sort((one, other) => one.listedAt - other.listedAt);
  }

  /** Updates run one at a time, so that those of one process do not conflict with each other. */
  private update(change: (open: readonly string[]) => Entry | undefined): Promise<number> {
    const updated = this.lastUpdate.then(async () => {
      for (let tries = 0; tries < TRIES; tries++) {
        const last = await this.server.lastListing();
        const entry = change(last?.open ?? []);
        const position = entry ? await this.server.list(last, entry) : (last?.position ?? 0);
        if (position !== 'lost') return position;
        await sleep(Math.random() * BACK_OFF_MS);
      }
      throw new Error("Other writers kept changing the journal's catalogue.");
    });
    // The caller gets the error, and the next update only has to wait.
    this.lastUpdate = updated.catch(() => undefined);
    return updated;
  }
}

function toHead({ stream, seq, closedAtSeq }: Found): StreamHead {
  return { stream, seq, closedAtSeq };
}
