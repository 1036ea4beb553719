import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JournalReader, readVerified, type StoredEvent } from '#journal';

/** A journal that no other test has used, on the server at `url`. */
export function freshJournal(url: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}stream=test_${randomBytes(6).toString('hex')}`;
}

export async function readAll(journal: JournalReader, stream: string): Promise<StoredEvent[]> {
  const events = [];
  for await (const page of readVerified(journal, stream)) events.push(...page);
  return events;
}

/** Tries again after each rejection, as the journal's callers do. */
export async function persist<T>(work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (tries === 300) throw error;
      await sleep(100);
    }
  }
}
