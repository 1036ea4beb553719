import type { Envelope } from '../run/model/envelope.js';
import { type AgentOfRun, failedSnapshotInWords, type StoredPatch } from '../run/model/snapshot.js';
import type { Run } from '../run/model/state.js';
import type { Projection } from './projection.js';

const NAMED_MAX = 10;

/** One working tree from a base to its latest snapshot. A run has a second for a tree only after it lost its runner. */
export interface SnapshotRange {
  readonly root: string;
  /** Git's hashes of the two trees. */
  readonly from: string;
  readonly to: string;
  /** Of the latest snapshot's event. */
  readonly seq: number;
  readonly at: string;
  readonly patch: StoredPatch | null;
  /** The run's own agents that worked in it. */
  readonly agents: readonly string[];
  /** Agents of other runs that worked in it meanwhile. */
  readonly sharedWith: readonly AgentOfRun[];
}

/** What the journal says of a run's snapshots. */
export class SnapshotIndex implements Projection {
  readonly ranges: SnapshotRange[] = [];
  /** The first event that names each patch, by its hash. */
  readonly patches = new Map<string, number>();
  private readonly gaps = new Set<string>();
  /** The agents whose process has had a snapshot, but not its last. */
  private readonly open = new Set<string>();

  handle(event: Envelope, _before: Run | undefined, { id: runId }: Run): void {
    const { type, data, seq, at } = event;
    if (type === 'LaunchFailed') this.open.delete(data.agentId);
    if ((type === 'ProcessLost' || type === 'ProcessExited') && this.open.delete(data.agentId))
      this.gaps.add(`No snapshot was taken at the end of ${data.agentId}, so its last changes may be missing.`);
    if (type !== 'SnapshotTaken' && type !== 'SnapshotFailed') return;
    if (data.moment === 'end') this.open.delete(data.agentId);
    else this.open.add(data.agentId);
    if (type === 'SnapshotFailed') {
      if (this.gaps.size < NAMED_MAX) this.gaps.add(failedSnapshotInWords(data));
      return;
    }

    const { root, tree, patch, agentId, moment } = data;
    if (patch && !this.patches.has(patch.sha256)) this.patches.set(patch.sha256, seq);
    const earlier = this.ranges.findLastIndex((range) => range.root === root);
    if (data.isBase && (moment !== 'start' || earlier >= 0)) {
      const since = this.ranges[earlier]?.at ?? "the run's start";
      this.gaps.add(`What changed in ${root} between ${since} and ${at} is not known.`);
    }
    const index = data.isBase ? -1 : earlier;
    const { from = tree, agents = [], sharedWith = [] } = this.ranges[index] ?? {};
    const isNew = (other: AgentOfRun) =>
      other.runId !== runId &&
      !sharedWith.some((known) => known.runId === other.runId && known.agentId === other.agentId);
    this.ranges[index < 0 ? this.ranges.length : index] = {
      ...{ root, from, to: tree, seq, at, patch },
      agents: agents.includes(agentId) ? agents : [...agents, agentId],
      sharedWith: [...sharedWith, ...data.sharedWith.filter(isNew)].slice(0, NAMED_MAX),
    };
  }

  /** All that a reader of the patches should know, in sentences. */
  get notes(): string[] {
    const shared = this.ranges.flatMap(({ root, agents, sharedWith }) => {
      const others = sharedWith.map(({ runId, agentId }) => `${agentId} of run ${runId}`);
      const names = [...agents, ...others];
      const listed = names.slice(0, NAMED_MAX).join(', ') + (names.length > NAMED_MAX ? ' and others' : '');
      return names.length > 1
        ? `Several agents shared ${root}, so a change may be that of any of them: ${listed}.`
        : [];
    });
    const live = this.ranges
      .filter(({ agents }) => agents.some((agentId) => this.open.has(agentId)))
      .map(({ root, at }) => `An agent is still running. This is ${root} as of its last snapshot, at ${at}.`);
    return [...shared, ...this.gaps, ...live];
  }
}
