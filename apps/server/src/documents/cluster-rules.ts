import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '#messaging/cluster/cluster';
import { kvDocument } from '#messaging/cluster/kv-document';
import type { SharedDocument } from '#platform/shared-document';

/**
 * The remembered rules of a cluster. NATS users that were made by an earlier release may not open their bucket, and a
 * supervisor or a backup must work all the same, so the document fails for as long as it is not open.
 */
export async function clusterRules(cluster: Cluster, openWithinMs = 2000): Promise<SharedDocument> {
  const notOpen = () => Promise.reject(new Error('The bucket is not open.'));
  let document: SharedDocument = { read: notOpen, change: notOpen };
  const opening = cluster.bucket('remembered').then((bucket) => (document = kvDocument(bucket)));
  await Promise.race([opening, sleep(openWithinMs, undefined, { ref: false })]);
  return { read: () => document.read(), change: (edit) => document.change(edit) };
}
