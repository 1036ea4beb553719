import type { Overview } from '#contracts/api/overview';
import type { Queue } from '../queue/queue.js';
import { findServers } from './servers.js';
import type { Settings } from './settings.js';
import { ServerWatch } from './server-watch.js';

const LOOK_FOR_SERVERS_MS = 500;

/** Follows the prompts of the --url server, or of all the data folder's servers. Returns a function that stops it. */
export function followQueue(settings: Settings, changed: (queue: Queue) => void): () => void {
  const watches = new Map<string, ServerWatch>();
  const publish = () => changed(queueOf([...watches.values()]));
  const lookForServers = () => {
    const gateways = findServers(settings);
    // A server that crashed stays listed, so that its lost connection is shown. One that stopped cleanly is dropped.
    const expected = [...gateways, ...settings.data.deadServers()].map(({ url }) => url);
    const left = [...watches].filter(([url]) => !expected.includes(url));
    const arrived = gateways.filter(({ url }) => !watches.has(url));
    for (const [url, watch] of left) if (watches.delete(url)) watch.stop();
    for (const gateway of arrived) watches.set(gateway.url, new ServerWatch(gateway, publish));
    return left.length + arrived.length > 0;
  };
  lookForServers();
  publish();
  const timer = setInterval(() => lookForServers() && publish(), LOOK_FOR_SERVERS_MS);
  return () => {
    clearInterval(timer);
    for (const watch of watches.values()) watch.stop();
  };
}

function queueOf(watches: readonly ServerWatch[]): Queue {
  const waiting = watches.flatMap(
    ({ latest, gateway }) => latest?.overview.prompts.map((prompt) => ({ prompt, gateway, me: latest.me })) ?? [],
  );
  return {
    waiting: waiting.sort((one, other) => one.prompt.detectedAt.localeCompare(other.prompt.detectedAt)),
    problems: watches.flatMap(({ latest, problem }) => (latest ? problemsIn(latest.overview) : (problem ?? []))),
    isComplete: watches.every(({ latest }) => latest && !latest.overview.unavailable.includes('projector')),
    servers: watches.length,
  };
}

function problemsIn({ unavailable, agents }: Overview): string[] {
  const frozen = agents.flatMap(({ frozenBy, runId, agentId }) => {
    if (frozenBy === 'audit_unavailable')
      return `JOURNAL FAILED for run ${runId}, so nothing can be answered. Fix the cause, then: belay thaw ${runId}`;
    return frozenBy ? `FROZEN: a write to ${agentId} may or may not have arrived. See: belay forensics ${runId}` : [];
  });
  return [...unavailable.map((service) => `NO ANSWER from the ${service}.`), ...new Set(frozen)];
}
