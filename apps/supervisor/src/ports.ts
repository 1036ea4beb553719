import type { RunnerApi } from '#contracts/services/runner';
import type { Log } from '#contracts/system';
import type { Clock, Entropy } from '#domain/clock';
import type { Journal } from '#journal';

/** All that the supervisor's logic needs of the world. */
export interface SupervisorPorts {
  readonly clock: Clock;
  readonly entropy: Entropy;
  readonly log: Log;
  readonly journal: Journal;
  /** The supervisor takes the runs of this runner, and leaves the others in a shared journal alone. */
  readonly runnerId: string;
  readonly runner: Omit<RunnerApi, 'output' | 'screen'>;
  /** Returns the body with a signature over it and the hash before it. */
  readonly seal: (body: string, previousHash: string) => string;
  readonly tellAppended: (runId: string, tookMs: number) => void;
  readonly tellOutages: (runIds: readonly string[]) => void;
}
