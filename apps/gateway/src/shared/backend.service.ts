import { Inject, Injectable } from '@nestjs/common';
import { ServiceDiscovery } from '#messaging/discovery/service-discovery';
import { supervisorRouter } from '#messaging/discovery/supervisor-router';
import { isJobRunner } from '#contracts/messages/runner-ids';
import { type ProjectorApi, projectorService } from '#contracts/messages/projector';
import { type RunnerApi, runnerService } from '#contracts/messages/runner';
import { type RunnerHostApi, runnerHostService } from '#contracts/messages/runner-host';
import type { LaunchManifest } from '#contracts/messages/common';
import type { PlainCommand } from '#contracts/messages/commands';
import type { PeoplesRequests, Receipt } from '#contracts/messages/supervisor';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { MAIN_RUNNER, RUN_ID } from '#domain/ids';
import type { Log } from '#platform/log';
import { GATEWAY_OPTIONS, type GatewayOptions } from './gateway-options.js';
import { suitingOlderSupervisors } from './older-supervisors.js';

/** A supervisor refuses a request that is older than this. The sender waits longer, so it receives that refusal. */
const REQUEST_LIFE_MS = 8000;

export function requestDeadline(): number {
  return Date.now() + REQUEST_LIFE_MS;
}

/** The clients of the other services, with only the methods that the gateway may call. */
@Injectable()
export class BackendService {
  readonly supervisor: PeoplesRequests;
  readonly projector: ProjectorApi;
  readonly discovery: { readonly supervisors: ServiceDiscovery; readonly runners: ServiceDiscovery };
  readonly log: Log;
  /** Set when all services share one process, which has only one runner. */
  private readonly embeddedRunner: string | undefined;

  constructor(
    private readonly rpc: RpcClient,
    @Inject(GATEWAY_OPTIONS) { runnerId, log }: GatewayOptions,
  ) {
    this.discovery = {
      supervisors: new ServiceDiscovery(rpc, 'supervisor', runnerId),
      runners: new ServiceDiscovery(rpc, 'runner', runnerId),
    };
    this.supervisor = suitingOlderSupervisors(
      supervisorRouter(rpc, this.discovery.supervisors, { waitsForTakeover: true }),
    );
    this.projector = rpc.to(projectorService);
    this.log = log;
    this.embeddedRunner = rpc.isInProcess ? runnerId : undefined;
  }

  runner(runnerId: string): Pick<RunnerApi, 'output' | 'stdin' | 'screen' | 'request'> {
    return this.rpc.to(runnerService(runnerId));
  }

  host(runnerId: string): RunnerHostApi {
    return this.rpc.to(runnerHostService(this.hostOf(runnerId)));
  }

  /** The runner that has the files. A `belay run` with its own runner left them in the data folder, for the main one. */
  hostOf(runnerId: string): string {
    return this.embeddedRunner ?? (isJobRunner(runnerId) ? MAIN_RUNNER : runnerId);
  }

  /** Resolves a prefix or `last`. A whole id is not looked up, so commands work while the projector is down. */
  async runId(name: string): Promise<string> {
    return RUN_ID.test(name) ? name : (await this.projector.status({ run: name })).runId;
  }

  async command(run: string, command: PlainCommand, manifest?: LaunchManifest): Promise<Receipt> {
    // A run's status is refused if it is another server's, and such a run may be abandoned all the same.
    const isAnyServers = command.type === 'Abandon' && !RUN_ID.test(run);
    const runId = isAnyServers ? (await this.projector.whereabouts({ run })).head.stream : await this.runId(run);
    return this.supervisor.command({
      runId,
      command,
      expiresAt: requestDeadline(),
      ...(manifest && { plan: manifest }),
    });
  }
}
