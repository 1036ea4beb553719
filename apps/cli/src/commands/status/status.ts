import { describeCoverage } from '#domain/projections/views/describe-coverage';
import { describeStatus } from '#domain/projections/views/describe-status';
import type { AgentView } from '#domain/projections/views/views';
import { Refusal } from '#domain/refusals';
import { openHistory } from '../../client/history.js';
import { askOwningServer, findServers, mayBeOnAnotherServer, listFromAll, unendedRuns } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { warningsAbout } from '../../output/agent-status.js';
import { printNotice } from '../../output/print.js';
import { printList } from '../../output/table.js';
import { spendColumns } from '../../output/spend-columns.js';

const NONE_LIVE = 'No run is live. `belay status last` shows the latest.';

export async function showStatus(settings: Settings, run: string | undefined): Promise<void> {
  if (run === undefined && findServers(settings).length === 0) return printNoServer(settings);
  const agents = run === undefined ? await liveAgents(settings) : await agentsOf(settings, run);
  await printList(settings.json, agents, NONE_LIVE, {
    RUN: ({ runId }) => runId,
    AGENT: ({ agentId }) => agentId,
    ADAPTER: ({ adapter }) => adapter,
    STATUS: describeStatus,
    COVERAGE: (agent) => describeCoverage(agent)?.label ?? '',
    SANDBOX: ({ sandboxed }) => (sandboxed ? 'confined' : ''),
    PID: ({ pid }) => String(pid ?? ''),
    HAND: ({ holder }) => holder ?? '',
    ...spendColumns(agents),
  });
  if (settings.json) return;
  for (const warning of new Set(agents.flatMap(warningsAbout))) printNotice(warning);
}

/** Agents can outlive a gateway, so the journal is checked for runs that have not ended. */
async function printNoServer(settings: Settings): Promise<void> {
  const runIds = await unendedRuns(settings);
  const absent = `No server is running for ${settings.data.path}.`;
  if (runIds?.length) printNotice(`${absent} In its journal, these runs have not ended: ${runIds.join(', ')}.`);
  else if (!settings.json) printNotice(runIds ? NONE_LIVE : absent);
}

async function liveAgents(settings: Settings): Promise<readonly AgentView[]> {
  return (await listFromAll(settings, '/api/agents')).map(({ item }) => item);
}

/** A server is asked before the journal is read, since only a server knows whether the journal has failed. */
async function agentsOf(settings: Settings, run: string): Promise<readonly AgentView[]> {
  try {
    return (await askOwningServer(settings, (gateway) => gateway.get('/api/runs/{run}', { run }))).agents;
  } catch (error) {
    if (settings.url !== undefined || !(error instanceof Refusal) || !mayBeOnAnotherServer(error)) throw error;
    const { agents, status } = await (await openHistory(settings)).status({ run });
    if (status !== 'ended') printNotice('No server has this run. This is only what its journal last recorded.');
    return agents;
  }
}
