import { existsSync, lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { configPath, readTextFile } from '#config/config-file';
import { describeError, errorCode, ignoringErrors } from '#platform/errors';
import type { PlanRecord } from '#domain/run/model/plan';
import { Failure } from '#platform/failure';
import { packageFile } from '#platform/package-file';
import { replaceFile } from '#platform/replace-file';

export const PLAN_NAME = /^[A-Za-z0-9_-]{1,64}$/;

export type Store = 'project' | 'user' | 'built-in';

export interface PlanFile {
  readonly path: string;
  readonly text: string;
  /** Undefined for a file that was named by its path. */
  readonly store?: Store;
}

/** Each store's root and its folder below that. An earlier one shadows a later. */
function stores(cwd = process.cwd()): Record<Store, readonly [root: string, ...below: string[]]> {
  return {
    project: [cwd, '.belay', 'plans'],
    user: [dirname(configPath(undefined, { ...process.env, BELAY_CONFIG: undefined }).path), 'plans'],
    'built-in': [packageFile('.'), 'plans'],
  };
}

function storeFolders(): { store: Store; folder: string }[] {
  return Object.entries(stores()).map(([store, steps]) => ({ store: store as Store, folder: join(...steps) }));
}

/** A file that cannot be read is an error, so that a later store's plan of that name never runs in its place. */
export function findPlan(fileOrName: string): PlanFile | undefined {
  const isName = PLAN_NAME.test(fileOrName) && !lstatSync(fileOrName, { throwIfNoEntry: false })?.isFile();
  const candidates = isName
    ? storeFolders().map(({ store, folder }) => ({ store, path: join(folder, `${fileOrName}.yaml`) }))
    : [{ path: resolve(fileOrName) }];
  for (const candidate of candidates) {
    const text = readPlanText(candidate.path);
    if (text !== undefined) return { ...candidate, text };
    if (isLink(candidate.path))
      throw new Failure('plan_invalid', `${candidate.path}: this is a link to a file that is not there.`);
  }
  return undefined;
}

export function requirePlan(fileOrName: string): PlanFile {
  const file = findPlan(fileOrName);
  if (file) return file;
  throw new Failure(
    'plan_invalid',
    `${fileOrName}: there is no such file, and no saved plan of that name. \`belay plan list\` lists the saved ones.`,
  );
}

export function savedPlans(): { name: string; store: Store; path: string; shadowed: boolean }[] {
  const all = storeFolders().flatMap(({ store, folder }) =>
    namesIn(folder).map((name) => ({ name, store, path: join(folder, `${name}.yaml`) })),
  );
  return all.map((plan, at) => ({ ...plan, shadowed: all.findIndex(({ name }) => name === plan.name) < at }));
}

/** Stores a plan as it was written, whole or not at all. A repository can hold links, so none is followed. */
export function savePlan(name: string, text: string, store: Exclude<Store, 'built-in'>, replace: boolean): string {
  const [root, ...below] = stores()[store];
  const steps = [...below, `${name}.yaml`].map((_, at, all) => join(root, ...all.slice(0, at + 1)));
  const link = steps.find(isLink);
  if (link !== undefined) throw new Failure('plan_not_saved', `${link} is a link, so nothing is saved through it.`);
  const path = join(root, ...below, `${name}.yaml`);
  if (!replace && existsSync(path))
    throw new Failure('plan_not_saved', `${path} exists. Pass --replace, or choose another --name.`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, text, 0o666);
    return path;
  } catch (error) {
    throw new Failure('plan_not_saved', `${path} cannot be written: ${describeError(error)}`);
  }
}

/** An earlier run's plan file. One from the project's store is marked as such, since it needs approval again. */
export function planOfRun({ source, cwd, submitter }: Pick<PlanRecord, 'source' | 'cwd' | 'submitter'>): PlanFile {
  if (submitter)
    throw new Failure(
      'plan_invalid',
      'An agent submitted that plan, and Belay keeps no copy. Have the agent submit it again.',
    );
  return { ...requirePlan(source), ...(dirname(source) === join(...stores(cwd).project) && { store: 'project' }) };
}

function readPlanText(path: string): string | undefined {
  try {
    return readTextFile(path);
  } catch (error) {
    throw new Failure('plan_invalid', describeError(error).replace('a config may', 'a plan may'));
  }
}

function isLink(path: string): boolean {
  return ignoringErrors(() => lstatSync(path).isSymbolicLink()) ?? false;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .flatMap((file) => /^([\w-]{1,64})\.yaml$/.exec(file)?.[1] ?? [])
      .sort();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return [];
    throw error;
  }
}
