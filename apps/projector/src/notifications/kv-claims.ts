import type { KV } from '@nats-io/kv';
import { replace, valueOf } from '#messaging/cluster/cluster';
import type { Claims } from './claims.js';

/** Written after the first claims, so a bucket without this key is not fully set up. It expires unless rewritten. */
const OPENED = 'opened';

/** A cluster's claims. NATS lets one writer create a key, and removes it when it is old. */
export class KvClaims implements Claims {
  constructor(private readonly kv: KV) {}

  async open(existing: readonly string[]): Promise<void> {
    if (valueOf(await this.kv.get(OPENED)) !== undefined) return;
    for (const promptId of existing) await this.claim(promptId);
    await this.prune();
  }

  async claim(id: string, note = 'claimed'): Promise<boolean> {
    return (await replace(this.kv, `prompt.${id}`, note, 0)) !== undefined;
  }

  async noteOf(id: string): Promise<string | undefined> {
    return valueOf(await this.kv.get(`prompt.${id}`));
  }

  async prune(): Promise<void> {
    await this.kv.put(OPENED, 'yes');
  }
}
