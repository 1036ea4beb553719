import type { Delivery, Run } from './state.js';

/**
 * What the journal says the runner must be told. Each is safe to repeat, so the supervisor repeats it until the
 * journal no longer calls for it, which is also all that recovery needs. A write is never a duty: it is sent once.
 */
export type Duty = { readonly key: string; readonly agentId: string } & (
  | { readonly type: 'launch' | 'stop'; readonly hosting: string; readonly process: number }
  | { readonly type: 'inquire'; readonly delivery: Delivery }
);

export function dutiesOf({ sessions, hosting, epoch }: Run): Duty[] {
  const duties: Duty[] = [];
  for (const { agent, status, process, delivery, doubts } of sessions) {
    const { agentId } = agent;
    const inquire = (about: Delivery) => duties.push({ type: 'inquire', key: about.id, agentId, delivery: about });
    if (hosting && (status === 'starting' || status === 'stopping')) {
      const type = status === 'starting' ? 'launch' : 'stop';
      duties.push({ type, key: `${type} ${process} ${agentId}`, agentId, hosting: hosting.id, process });
    }
    if (delivery && delivery.epoch < epoch) inquire(delivery);
    for (const doubt of doubts) if (doubt.finding === null) inquire(doubt.delivery);
  }
  return duties;
}
