import { setTimeout as sleep } from 'node:timers/promises';

const LEFT_OUT_AFTER_MS = 3000;
const GIVE_UP_AFTER_MS = 90_000;

interface Node {
  readonly name: string;
  readonly monitor: string;
  restart(): Promise<unknown>;
}

/** Only the leader lists the others. */
async function membersKnownTo({ name, monitor }: Node): Promise<string[]> {
  const { meta_cluster: { leader, replicas = [] } = {} } = await (await fetch(`${monitor}/jsz`)).json();
  return leader === name ? [name, ...replicas.map((replica) => replica.name)] : [];
}

/** Of nodes that first start in the same instant, NATS 2.10 now and then leaves one out until it is restarted. */
export async function formWholeCluster(nodes: readonly Node[]): Promise<void> {
  const giveUpAt = Date.now() + GIVE_UP_AFTER_MS;
  for (let settledAt = Date.now(); Date.now() < giveUpAt; await sleep(100)) {
    const members = (await Promise.all(nodes.map(membersKnownTo))).flat();
    const leftOut = nodes.filter(({ name }) => !members.includes(name));
    if (leftOut.length === 0) return;
    if (members.length === 0) settledAt = Date.now();
    if (Date.now() - settledAt < LEFT_OUT_AFTER_MS) continue;
    for (const node of leftOut) await node.restart();
    settledAt = Date.now();
  }
  throw new Error('The NATS nodes did not form one cluster.');
}
