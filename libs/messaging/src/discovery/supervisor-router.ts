import { Refusal } from '#domain/refusals';
import { type SupervisorApi, supervisorService } from '#contracts/messages/supervisor';
import { retry } from '#platform/retry';
import { type RpcClient, NeverSent } from '../rpc/rpc-client.js';
import type { ServiceDiscovery } from './service-discovery.js';

/** Long enough for another supervisor to take a run over, and short enough that the request has not expired. */
const TAKEOVER_WAIT_MS = 7000;
const RETRY_MS = 100;
const OWNERS_REMEMBERED = 10_000;

/**
 * Sends each request to the supervisor that has its run, which it finds by asking each in turn. A request goes on to
 * another only when it has provably had no effect. A shared queue would not do, as a paused member swallows its share.
 */
export function supervisorRouter(
  rpc: RpcClient,
  supervisors: ServiceDiscovery,
  { waitsForTakeover }: { readonly waitsForTakeover: boolean },
): SupervisorApi {
  const owners = new Map<string, string>();
  let turn = 0;

  /** A run's last known owner comes first. For a new run each comes first in turn, which spreads the runs. */
  function inOrder(runId: string | undefined): string[] {
    const ids = supervisors.present();
    const first = runId === undefined ? turn++ % ids.length : Math.max(0, ids.indexOf(owners.get(runId) ?? ''));
    return [...ids.slice(first), ...ids.slice(0, first)];
  }

  function route<Reply>(
    runId: string | undefined,
    send: (supervisor: SupervisorApi) => Promise<Reply>,
    startedBy?: (reply: Reply) => string,
  ): Promise<Reply> {
    const tryEach = async () => {
      let moving: unknown;
      for (const id of inOrder(runId)) {
        try {
          const reply = await send(rpc.to(supervisorService(id), 0));
          if (owners.size >= OWNERS_REMEMBERED) owners.clear();
          const owned = runId ?? startedBy?.(reply);
          if (owned !== undefined) owners.set(owned, id);
          return reply;
        } catch (error) {
          if (!hadNoEffect(error)) throw error;
          if (!(error instanceof NeverSent)) moving = error;
        }
      }
      throw Refusal.from(moving) ?? new NeverSent('supervisor_unavailable');
    };
    const forMs = waitsForTakeover ? TAKEOVER_WAIT_MS : 0;
    const what = 'finding a supervisor for a request';
    return retry(tryEach, { what, forMs, everyMs: RETRY_MS, retryIf: hadNoEffect, finishLastTry: true });
  }

  return {
    startRun: (request) =>
      route(
        undefined,
        (supervisor) => supervisor.startRun(request),
        ({ runId }) => runId,
      ),
    command: (request) => route(request.runId, (supervisor) => supervisor.command(request)),
    type: (request) => route(request.runId, (supervisor) => supervisor.type(request)),
    resize: (request) => route(request.runId, (supervisor) => supervisor.resize(request)),
    projectRules: (query) => route(undefined, (supervisor) => supervisor.projectRules(query)),
    forgetProjectRule: (request) => route(undefined, (supervisor) => supervisor.forgetProjectRule(request)),
    facts: (report) => route(report.runId, (supervisor) => supervisor.facts(report)),
    headroom: (request) => route(request.runId, (supervisor) => supervisor.headroom(request)),
    submitPlan: (request) => route(request.runId, (supervisor) => supervisor.submitPlan(request)),
    submittedPlan: (request) => route(request.runId, (supervisor) => supervisor.submittedPlan(request)),
    stopSubmittedPlan: (request) => route(request.runId, (supervisor) => supervisor.stopSubmittedPlan(request)),
    deliverSubmittedPlan: (request) => route(request.runId, (supervisor) => supervisor.deliverSubmittedPlan(request)),
  };
}

function hadNoEffect(error: unknown): boolean {
  return error instanceof NeverSent || (error instanceof Refusal && error.code === 'run_moving');
}
