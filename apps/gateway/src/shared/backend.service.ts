import type { ServiceDiscovery } from '#messaging/discovery/service-discovery';
import { MAIN_RUNNER, isJobRunner } from '#contracts/messages/runner-ids';
import type { ProjectorApi } from '#contracts/messages/projector';
import { type RunnerApi, runnerService } from '#contracts/messages/runner';
import { type RunnerHostApi, runnerHostService } from '#contracts/messages/runner-host';
import type { LaunchManifest } from '#contracts/messages/common';
import type { PlainCommand, Receipt, SupervisorApi } from '#contracts/messages/supervisor';
import type { RpcClient } from '#messaging/rpc/rpc-client';
import { RUN_ID } from '#domain/ids';

/** Past this a request is no longer carried out. Its sender is still waiting by then, so it hears that. */
const REQUEST_LIFE_MS = 8000;

export function requestDeadline(): number {
  return Date.now() + REQUEST_LIFE_MS;
}

/** The other services, as far as the gateway may use them. */
export class BackendService {
  constructor(
    private readonly rpc: RpcClient,
    readonly supervisor: Omit<SupervisorApi, 'facts'>,
    readonly projector: ProjectorApi,
    readonly discovery: { readonly supervisors: ServiceDiscovery; readonly runners: ServiceDiscovery },
    /** The only runner there is, inside one process. */
    private readonly ownRunner: string | undefined,
  ) {}

  runner(runnerId: string): Pick<RunnerApi, 'output' | 'screen'> {
    return this.rpc.to(runnerService(runnerId));
  }

  host(runnerId: string): RunnerHostApi {
    return this.rpc.to(runnerHostService(this.hostOf(runnerId)));
  }

  /** A job that served itself has left its files in the data folder, where the shared runner finds them. */
  hostOf(runnerId: string): string {
    return this.ownRunner ?? (isJobRunner(runnerId) ? MAIN_RUNNER : runnerId);
  }

  /** A whole id needs no projector, so commands work without one. */
  async runId(name: string): Promise<string> {
    return RUN_ID.test(name) ? name : (await this.projector.status({ run: name })).runId;
  }

  async command(run: string, command: PlainCommand, plan?: LaunchManifest): Promise<Receipt> {
    return this.supervisor.command({
      runId: await this.runId(run),
      command,
      expiresAt: requestDeadline(),
      ...(plan && { plan }),
    });
  }
}
