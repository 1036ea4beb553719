import { closeSync, openSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ignoringErrors } from '#platform/errors';
import type { Notes } from '#platform/notes';
import { listed, setLeftoversAside, type Watched } from './leftovers.js';
import { Mounts, statOf, type Mount } from './mounts.js';
import { tryLock } from './system-calls.js';

const FILE = 'exit-check.json';
const VERSION = 1;

/** What is needed to check a sandbox's writable folders once nothing runs inside. */
export interface ExitCheck {
  readonly version: number;
  readonly mounts: readonly Mount[];
  readonly watched: Watched;
  /** The file that each mount in a writable folder stood on, by its path. */
  readonly covered: Readonly<Record<string, string>>;
}

/** An inode's number alone may be used again. */
const identityOf = (path: string) => `${statOf(path)?.ino} ${statOf(path)?.birthtimeMs}`;

export function exitCheckFor(mounts: Mounts, watched: Watched): ExitCheck {
  const covered = mounts.all
    .filter(({ access }) => access === 'read' || access === 'hidden')
    .filter(({ path }) => mounts.holding(join(path, '..'))?.access === 'write')
    .map(({ path }) => [path, identityOf(path)] as const);
  return { version: VERSION, mounts: mounts.all, watched, covered: Object.fromEntries(covered) };
}

/** Resolves to warnings. */
export async function runExitCheck({ mounts: all, watched, covered }: ExitCheck): Promise<string[]> {
  const mounts = new Mounts();
  for (const { path, access, purpose, source } of all) mounts.add(path, access, purpose, source);
  // Only someone outside can replace such a file, so it is most likely as they want it, and keeps its name.
  const replaced = Object.keys(covered).filter((path) => statOf(path) && identityOf(path) !== covered[path]);
  const why =
    'was replaced from outside the sandbox, and the agent could change it from then on. Read it before you rely on it.';
  return [
    ...(await setLeftoversAside(mounts, watched)),
    ...(replaced.length > 0 ? [`${listed(replaced)} ${why}`] : []),
  ];
}

/** Leaves the check in a launch's folder, under a lock that ends with this runner and its keeper. Returns what lets go of this runner's part. */
export function saveExitCheck(folder: string, check: ExitCheck, notes: Notes): () => void {
  const draft = join(folder, `${FILE}.draft`);
  writeFileSync(draft, JSON.stringify(check), { mode: 0o600 });
  const fd = openSync(draft, 'r');
  tryLock(fd, 'exclusive');
  notes.hold('exitCheck', [fd]);
  renameSync(draft, join(folder, FILE));
  return () => closeSync(fd);
}

/** Takes over the check that an earlier runner saved, and its lock. */
export function takeExitCheck(folder: string, notes: Notes): { check: ExitCheck; release: () => void } {
  const [fd] = notes.take('exitCheck') ?? [];
  const check = JSON.parse(readFileSync(join(folder, FILE), 'utf8')) as ExitCheck;
  if (fd === undefined || check.version > VERSION) throw new Error('The check of its workspace cannot be taken over.');
  return { check, release: () => closeSync(fd) };
}

export interface LateCheck {
  readonly roots: readonly string[];
  readonly warnings: readonly string[];
}

/** Makes the checks that runners did not live to make, and removes those launches' folders. */
export async function runAbandonedChecks(launches: string): Promise<LateCheck[]> {
  const made: LateCheck[] = [];
  for (const name of ignoringErrors(() => readdirSync(launches)) ?? []) {
    const file = join(launches, name, FILE);
    const fd = ignoringErrors(() => openSync(file, 'r'));
    if (fd === undefined) continue;
    try {
      const isAbandoned = tryLock(fd, 'exclusive');
      const check = isAbandoned ? ignoringErrors(() => JSON.parse(readFileSync(file, 'utf8')) as ExitCheck) : undefined;
      if (check?.version !== VERSION) continue;
      made.push({ roots: check.watched.roots, warnings: await runExitCheck(check) });
      rmSync(file);
      ignoringErrors(() => rmSync(join(launches, name), { recursive: true, force: true }));
    } finally {
      closeSync(fd);
    }
  }
  return made;
}
