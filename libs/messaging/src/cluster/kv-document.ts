import type { KV } from '@nats-io/kv';
import { Refusal } from '#domain/refusals';
import type { SharedDocument } from '#platform/shared-document';
import { replace, valueOf } from './cluster.js';

const KEY = 'document';
/** How long the last text read is used while NATS is away. That covers an election, in which nobody can change it. */
const STALE_MS = 15_000;
const TRIES = 20;

/** The named tokens of a cluster, as one value in NATS's key-value store. */
export function kvDocument(kv: KV): SharedDocument {
  let known: { readonly text: string | undefined; readonly at: number } | undefined;
  let reading: Promise<string | undefined> | undefined;

  async function read(): Promise<string | undefined> {
    const at = performance.now();
    try {
      const text = valueOf(await kv.get(KEY));
      // A change of ours during this read is newer than its result, which could bring a revoked token back.
      if (!known || known.at <= at) known = { text, at };
    } catch {
      if (!known || performance.now() - known.at > STALE_MS) throw new Refusal('tokens_unavailable');
    }
    return known.text;
  }

  return {
    read: () => (reading ??= read().finally(() => (reading = undefined))),

    async change(edit) {
      const unavailable = () => Promise.reject(new Refusal('tokens_unavailable'));
      for (let tries = 0; tries < TRIES; tries++) {
        const entry = await kv.get(KEY).catch(unavailable);
        const text = edit(valueOf(entry));
        if ((await replace(kv, KEY, text, entry?.revision ?? 0).catch(unavailable)) === undefined) continue;
        known = { text, at: performance.now() };
        return;
      }
      return unavailable();
    },
  };
}
