import { hash } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AgentOfRun } from '#domain/run/model/snapshot';
import { identityOf } from '#platform/process-identity';

const NAMED_MAX = 10;

interface Visit extends AgentOfRun {
  readonly since: number;
  /** Infinity while it lasts. */
  readonly until: number;
}

/**
 * Who works in a tree, and when. Several runners may share a data folder, so each visit is an empty file there, whose
 * name says it all. It stays for as long as a visit that it overlapped does.
 */
export class Visits {
  private readonly tree: string;

  constructor(
    private readonly folder: string,
    root: string,
  ) {
    this.tree = hash('sha256', root).slice(0, 16);
  }

  begin({ runId, agentId }: AgentOfRun) {
    const since = Date.now();
    const file = join(this.folder, [this.tree, runId, encodeURIComponent(agentId), since, process.pid].join(' '));
    const isOther = (visit: Visit) => visit.until > since && (visit.runId !== runId || visit.agentId !== agentId);
    const begun = mkdir(this.folder, { recursive: true, mode: 0o700 }).then(() => writeFile(file, '', { mode: 0o600 }));
    // A failure is reported by the first snapshot, which may be a while away.
    begun.catch(() => undefined);
    return {
      begun,
      othersAmong: (all: readonly Visit[]): AgentOfRun[] =>
        all
          .filter(isOther)
          .slice(0, NAMED_MAX)
          .map((other) => ({ runId: other.runId, agentId: other.agentId })),
      end: () => begun.then(() => rename(file, `${file} ${Date.now()}`)),
    };
  }

  /** The visits to this tree. Removes those, to any tree, that no longer matter. */
  async all(): Promise<Visit[]> {
    const isAlive = new Map<string, boolean>();
    const visits = (await readdir(this.folder)).map((name) => {
      const [tree, runId = '', agentId = '', since, pid = '', until] = name.split(' ');
      if (!isAlive.has(pid)) isAlive.set(pid, identityOf(Number(pid)) !== undefined);
      const end = Number(until ?? (isAlive.get(pid) ? Infinity : since));
      return { name, tree, runId, agentId: decodeURIComponent(agentId), since: Number(since), until: end };
    });
    const oldest = visits.reduce(
      (min, { since, until }) => (until === Infinity ? Math.min(min, since) : min),
      Date.now(),
    );
    for (const { name } of visits.filter(({ until }) => until < oldest))
      await rm(join(this.folder, name), { force: true });
    return visits.filter(({ tree }) => tree === this.tree);
  }
}
