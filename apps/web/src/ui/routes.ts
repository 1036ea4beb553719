import { useSyncExternalStore } from 'react';

export type Route =
  | { readonly page: 'queue'; readonly promptId?: string }
  | { readonly page: 'agents' | 'runs' | 'forensics' | 'statistics' | 'unknown' }
  | { readonly page: 'run'; readonly runId: string }
  | { readonly page: 'terminal'; readonly runId: string; readonly agentId: string }
  | { readonly page: 'case'; readonly deliveryId: string };

export interface AgentAddress {
  readonly runId: string;
  readonly agentId: string;
}

export const hrefs = {
  prompt: (id: string) => `#/prompts/${encodeURIComponent(id)}`,
  run: (runId: string) => `#/runs/${encodeURIComponent(runId)}`,
  agent: ({ runId, agentId }: AgentAddress): string => `${hrefs.run(runId)}/agents/${encodeURIComponent(agentId)}`,
  delivery: (id: string) => `#/deliveries/${encodeURIComponent(id)}`,
};

export function useRoute(): Route {
  return routeOf(useSyncExternalStore(onHashChange, () => location.hash));
}

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

function routeOf(hash: string): Route {
  const [section, id, part, agentId] = segmentsOf(hash);
  if (!section) return { page: 'queue' };
  if (section === 'prompts') return { page: 'queue', promptId: id };
  if (section === 'agents' || section === 'statistics') return { page: section };
  if (section === 'deliveries') return id ? { page: 'case', deliveryId: id } : { page: 'forensics' };
  if (section !== 'runs') return { page: 'unknown' };
  if (!id) return { page: 'runs' };
  return part === 'agents' && agentId ? { page: 'terminal', runId: id, agentId } : { page: 'run', runId: id };
}

function segmentsOf(hash: string): string[] {
  try {
    return hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return ['malformed'];
  }
}
