import { Refusal } from './refusals.js';

export interface RunnerView {
  readonly runnerId: string;
  /** The name of its host. */
  readonly machine: string;
  /** Where an agent starts if its launch names no folder. */
  readonly cwd: string;
  readonly labels: readonly string[];
  /** How many agents it takes, or null for any number. */
  readonly capacity: number | null;
  /** How many agents its live runs have. A stopped agent counts too, since it can be started again. */
  readonly agents: number;
}

export interface PlacementRequest {
  readonly agents: number;
  readonly labels: readonly string[];
  /** The host whose paths the caller means. */
  readonly machine?: string | undefined;
}

export function hasRoom({ capacity, agents }: Pick<RunnerView, 'capacity' | 'agents'>, more: number): boolean {
  return capacity === null || agents + more <= capacity;
}

/** The runners that could take a whole run, the least busy first. Throws if there is none. */
export function rankRunners(runners: readonly RunnerView[], need: PlacementRequest): RunnerView[] {
  if (runners.length === 0) throw new Refusal('runner_unavailable');
  const wanted = [...new Set(need.labels.map((label) => label.toLowerCase()))];
  const labelled = runners.filter(({ labels }) =>
    wanted.every((label) => labels.some((own) => own.toLowerCase() === label)),
  );
  if (labelled.length === 0) {
    const message = `No runner that answers has all of the labels ${wanted.join(', ')}. \`belay runners\` lists them.`;
    throw new Refusal('no_such_runner', message);
  }
  // A path means another folder on another machine, so with no label named, the caller's own machine comes first.
  const local = wanted.length === 0 ? labelled.filter(({ machine }) => machine === need.machine) : [];
  const roomy = (local.length > 0 ? local : labelled).filter((runner) => hasRoom(runner, need.agents));
  if (roomy.length === 0) throw new Refusal('runners_full');
  return roomy.toSorted((one, other) => one.agents - other.agents || one.runnerId.localeCompare(other.runnerId));
}
