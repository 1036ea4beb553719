import { join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import type { JsonObject } from './json.js';

/** Where an agent keeps its files, which a sandbox must know. */
export interface OwnFiles {
  /** For a user with this home folder and these variables. */
  inHome(home: string, env: LaunchSpec['env']): HomeFiles;
  /** What it obeys in a project, and so what no confined agent may leave there. A folder's name ends with a slash. */
  readonly inProject: readonly string[];
  /** A folder of those that it cannot start without adding to, wherever it finds one. What it adds stays in memory. */
  readonly addsTo?: string;
}

/** Absolute paths. All else that the agent writes stays in its private home from one launch to the next. */
export interface HomeFiles {
  /** The folders that it writes to. */
  readonly folders: readonly string[];
  /** At each launch these are as the user has them: a file is copied, and a folder is read-only. */
  readonly settings: readonly string[];
  /** Files that are copied only when the user's is newer, since the agent renews its login there. */
  readonly logins: readonly string[];
  /** Where its own installer puts the program. */
  readonly installation?: readonly string[];
  /** For the JSON files that know of all the user's projects: what is left of each for an agent in these folders. */
  readonly forProject?: Readonly<Record<string, (all: JsonObject, folders: readonly string[]) => JsonObject>>;
}

export const within = (folder: string, names: string): string[] => names.split(' ').map((name) => join(folder, name));

export const configHome = (home: string, env: LaunchSpec['env']): string =>
  env.XDG_CONFIG_HOME || join(home, '.config');
export const dataHome = (home: string, env: LaunchSpec['env']): string =>
  env.XDG_DATA_HOME || join(home, '.local/share');
