import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '#domain/refusals';
import { type SupervisorApi, supervisorService } from '#contracts/messages/supervisor';
import { type RpcClient, NeverSent } from '../rpc/rpc-client.js';
import type { ServiceDiscovery } from './service-discovery.js';

/** Longer than a takeover, and shorter than a request's life. */
const PATIENCE_MS = 7000;
const RETRY_MS = 100;
const OWNERS_REMEMBERED = 10_000;

/**
 * Sends each request to the supervisor that has its run, which it finds by asking each in turn. A request goes on to
 * another only when it has provably had no effect. A shared queue would not do, as a paused member swallows its share.
 */
export function supervisorRouter(
  link: RpcClient,
  roll: ServiceDiscovery,
  { isPatient }: { readonly isPatient: boolean },
): SupervisorApi {
  const owners = new Map<string, string>();
  let turn = 0;

  /** New runs go round, which is how supervisors share them. */
  function inOrder(runId: string | undefined): string[] {
    const ids = roll.present();
    const first = runId === undefined ? turn++ % ids.length : Math.max(0, ids.indexOf(owners.get(runId) ?? ''));
    return [...ids.slice(first), ...ids.slice(0, first)];
  }

  async function ask<Reply>(
    runId: string | undefined,
    send: (supervisor: SupervisorApi) => Promise<Reply>,
    startedBy?: (reply: Reply) => string,
  ): Promise<Reply> {
    const giveUpAt = performance.now() + (isPatient ? PATIENCE_MS : 0);
    for (;;) {
      let refusal: Refusal | undefined;
      for (const id of inOrder(runId)) {
        try {
          const reply = await send(link.to(supervisorService(id), 0));
          if (owners.size >= OWNERS_REMEMBERED) owners.clear();
          const owned = runId ?? startedBy?.(reply);
          if (owned !== undefined) owners.set(owned, id);
          return reply;
        } catch (error) {
          if (error instanceof Refusal && error.code === 'run_moving') refusal = error;
          else if (!(error instanceof NeverSent)) throw error;
        }
      }
      if (performance.now() >= giveUpAt) throw refusal ?? new Refusal('supervisor_unavailable');
      await sleep(RETRY_MS);
    }
  }

  return {
    startRun: (request) =>
      ask(
        undefined,
        (supervisor) => supervisor.startRun(request),
        ({ runId }) => runId,
      ),
    command: (request) => ask(request.runId, (supervisor) => supervisor.command(request)),
    type: (request) => ask(request.runId, (supervisor) => supervisor.type(request)),
    resize: (request) => ask(request.runId, (supervisor) => supervisor.resize(request)),
    facts: (report) => ask(report.runId, (supervisor) => supervisor.facts(report)),
  };
}
