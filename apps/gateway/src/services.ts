import type { ProjectorApi } from '#contracts/services/projector';
import type { RunnerApi } from '#contracts/services/runner';
import type { LaunchPlan } from '#contracts/services/shapes';
import type { PlainCommand, Receipt, SupervisorApi } from '#contracts/services/supervisor';
import { RUN_ID } from '#domain/ids';

/** Past this a request is no longer carried out. Its sender is still waiting by then, so it hears that. */
const REQUEST_LIFE_MS = 8000;

export function expiry(): number {
  return Date.now() + REQUEST_LIFE_MS;
}

/** The other services, as far as the gateway may use them. */
export class Services {
  constructor(
    readonly supervisor: Omit<SupervisorApi, 'facts'>,
    readonly projector: ProjectorApi,
    readonly runner: Pick<RunnerApi, 'output' | 'screen'>,
  ) {}

  /** A whole id needs no projector, so commands work without one. */
  async runId(name: string): Promise<string> {
    return RUN_ID.test(name) ? name : (await this.projector.status({ run: name })).runId;
  }

  async command(run: string, command: PlainCommand, plan?: LaunchPlan): Promise<Receipt> {
    return this.supervisor.command({
      runId: await this.runId(run),
      command,
      expiresAt: expiry(),
      ...(plan && { plan }),
    });
  }
}
