import type { AgentView } from '#domain/projections/views/views';
import { Refusal } from '#domain/refusals';
import type { Gateway } from '../../client/gateway.js';
import { askOwningServer, listFromAll } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';

export interface RunFlag {
  readonly run?: string;
}

export interface FoundAgent {
  readonly agent: AgentView;
  readonly gateway: Gateway;
}

/** Finds an agent by name, in any letter case. The run is needed only when several live runs have that name. */
export async function findAgent(settings: Settings, name: string, { run }: RunFlag): Promise<FoundAgent> {
  const known = run === undefined ? await listFromAll(settings, '/api/agents') : await agentsOf(settings, run);
  const named = known.filter(({ item }) => item.agentId.toLowerCase() === name.toLowerCase());
  const [found] = named;
  if (!found) throw new Refusal('agent_unknown');
  if (named.length > 1) {
    const runs = named.map(({ item }) => item.runId).join(', ');
    throw new Refusal(
      'agent_ambiguous',
      `Several live runs have an agent of that name: ${runs}. Choose one with --run.`,
    );
  }
  return { agent: found.item, gateway: found.gateway };
}

function agentsOf(settings: Settings, run: string) {
  return askOwningServer(settings, async (gateway) => {
    const { agents } = await gateway.get('/api/runs/{run}', { run });
    return agents.map((item) => ({ item, gateway }));
  });
}
