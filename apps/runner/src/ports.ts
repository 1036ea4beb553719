import type { SupervisorApi } from '#contracts/services/supervisor';
import type { Log } from '#contracts/system';
import type { Clock, Entropy } from '#domain/clock';
import type { LaunchSpec } from '#domain/launch';
import type { Question, Surroundings } from '#domain/question';
import type { LedgerEntry, LedgerIdentity } from '#domain/writes/ledger';
import type { Spawn } from './agent-process.js';

/** One run's record of write attempts. It holds ids, times and findings, never bytes. */
export interface Ledger {
  readonly identity: LedgerIdentity;
  /** False when the entry could not be written whole. */
  note(entry: LedgerEntry): boolean;
  /** Lets a later runner find a process that outlived this one. */
  noteProcess(pid: number): void;
  close(): void;
}

export interface Ledgers {
  /** Begins a ledger for the run. Those of earlier runners stay readable. */
  open(runId: string): Ledger;
  /** The identity is missing when there is no such ledger. */
  read(
    runId: string,
    deliveryId: string,
    ledgerId: string,
  ): Promise<{ identity?: LedgerIdentity; entries: readonly LedgerEntry[] }>;
  /** Ends the run's processes that an earlier runner left behind. */
  endSurvivors(runId: string): Promise<void>;
}

/** All that the runner's logic needs of the world. */
export interface RunnerPorts {
  readonly clock: Clock;
  readonly entropy: Entropy;
  readonly log: Log;
  readonly supervisor: Pick<SupervisorApi, 'facts'>;
  readonly ledgers: Ledgers;
  readonly spawn: Spawn;
  /** Throws an error that names the cause if the program or its folder is missing. */
  readonly checkLaunch: (spec: LaunchSpec) => void;
  readonly survey: (question: Question, spec: LaunchSpec) => Surroundings;
}
