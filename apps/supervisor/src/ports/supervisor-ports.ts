import type { RunnerApi } from '#contracts/messages/runner';
import type { Log } from '#platform/log';
import type { Clock, Entropy } from '#domain/clock';
import type { Journal } from '#journal';
import type { SharedDocument } from '#platform/shared-document';

export type RunnerClient = Omit<RunnerApi, 'output' | 'screen'>;

/** Everything outside that the supervisor's logic uses, so that the simulation can replace it. */
export interface SupervisorPorts {
  readonly clock: Clock;
  readonly entropy: Entropy;
  readonly log: Log;
  readonly journal: Journal;
  /** Holds the rules that are remembered for projects. */
  readonly projectRules: SharedDocument;
  readonly runners: {
    /** The supervisor takes the runs of these runners, and leaves the others in a shared journal alone. */
    serves(runnerId: string): boolean;
    present(): readonly string[];
    client(runnerId: string): RunnerClient;
  };
  /** In a cluster, decides which supervisor should own a run. Safety does not rest on it, but on the run's epoch. */
  readonly lease?: { acquire(runId: string): Promise<boolean>; release(runId: string): Promise<void> } | undefined;
  /** Returns the body with a signature over it and the hash before it. */
  readonly seal: (body: string, previousHash: string) => string;
  readonly notifyAppended: (runId: string, tookMs: number) => void;
  readonly notifyOutages: (runIds: readonly string[]) => void;
}
