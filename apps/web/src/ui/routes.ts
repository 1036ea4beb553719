import { useSyncExternalStore } from 'react';
import { formatAddress, type MomentAddress } from './moment-address.js';

export type Route =
  | { readonly page: 'queue'; readonly promptId?: string }
  | { readonly page: 'runs' | 'search'; readonly filters: Filters }
  | { readonly page: 'agents' | 'forensics' | 'statistics' | 'policy' | 'unknown' }
  | { readonly page: 'terminals'; readonly agents: readonly AgentAddress[] }
  | { readonly page: 'run'; readonly runId: string }
  | { readonly page: 'terminal'; readonly runId: string; readonly agentId: string }
  | { readonly page: 'case'; readonly deliveryId: string };

/** What a list is narrowed to, and where its page begins. */
export type Filters = Readonly<Record<string, string | undefined>>;

/** The link in a notice, which needs no sign-in. */
export interface NoticeRoute {
  readonly page: 'notice';
  readonly promptId: string;
  readonly pass: string;
}

export interface AgentAddress {
  readonly runId: string;
  readonly agentId: string;
}

export function isSameAgent(one: AgentAddress, other: AgentAddress | null): boolean {
  return one.runId === other?.runId && one.agentId === other.agentId;
}

export const hrefs = {
  prompt: (id: string) => `#/prompts/${encodeURIComponent(id)}`,
  list(page: 'runs' | 'search', filters: Filters = {}): string {
    const query = new URLSearchParams(
      Object.entries(filters).flatMap(([name, value]) => (value ? [[name, value]] : [])),
    );
    return query.size > 0 ? `#/${page}?${query.toString()}` : `#/${page}`;
  },
  run: (runId: string) => `#/runs/${encodeURIComponent(runId)}`,
  event: (runId: string, seq: number): string => hrefs.moment(runId, { seq }),
  moment: (runId: string, address: MomentAddress): string => `${hrefs.run(runId)}/events/${formatAddress(address)}`,
  agent: ({ runId, agentId }: AgentAddress): string => `${hrefs.run(runId)}/agents/${encodeURIComponent(agentId)}`,
  terminals: (agents: readonly AgentAddress[]): string =>
    ['#/terminals', ...agents.flatMap(({ runId, agentId }) => [runId, agentId]).map(encodeURIComponent)].join('/'),
  delivery: (id: string) => `#/deliveries/${encodeURIComponent(id)}`,
};

export function useRoute(): Route | NoticeRoute {
  return routeOf(useSyncExternalStore(onHashChange, () => location.hash));
}

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

function routeOf(hash: string): Route | NoticeRoute {
  const [, list, query] = /^#\/(runs|search)\/?(\?.*)?$/.exec(hash) ?? [];
  if (list === 'runs' || list === 'search')
    return { page: list, filters: Object.fromEntries(new URLSearchParams(query)) };
  const [section, id, part, item] = segmentsOf(hash);
  if (!section) return { page: 'queue' };
  if (section === 'prompts' && id && part === 'notice' && item) return { page: 'notice', promptId: id, pass: item };
  if (section === 'prompts') return { page: 'queue', promptId: id };
  if (section === 'agents' || section === 'statistics' || section === 'policy') return { page: section };
  if (section === 'terminals') return { page: section, agents: agentsIn(segmentsOf(hash).slice(1)) };
  if (section === 'deliveries') return id ? { page: 'case', deliveryId: id } : { page: 'forensics' };
  if (section !== 'runs' || !id) return { page: 'unknown' };
  return part === 'agents' && item ? { page: 'terminal', runId: id, agentId: item } : { page: 'run', runId: id };
}

function agentsIn([runId, agentId, ...rest]: string[]): AgentAddress[] {
  if (!runId || !agentId) return [];
  const first = { runId, agentId };
  return [first, ...agentsIn(rest).filter((other) => !isSameAgent(first, other))];
}

function segmentsOf(hash: string): string[] {
  try {
    return hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return ['malformed'];
  }
}
