import { lstatSync } from 'node:fs';

/** Where a launch's private files are, as seen from inside. */
export const LAUNCH_FOLDER = '/run/belay';
export const SETUP_FILE = 'setup.json';
export const HANDOVER_SOCKET = 'handover';
/** The agent's variables are passed as `INSIDE_0=NAME=value`, so that none of them acts on a program outside. */
export const VARIABLE_PREFIX = 'INSIDE_';

/** A file to put into the private home. With no `from` it is removed. */
export interface Seed {
  readonly path: string;
  readonly from: string | null;
  /** It is left alone if the one that is there was changed after this time. */
  readonly unlessNewerThan?: number;
}

/** What the first program in a sandbox does before it becomes the agent. */
export interface Setup {
  readonly ports: readonly number[];
  /** How many sockets to make for connections from the runner. */
  readonly spareSockets: number;
  /** The mounts that another agent could have tampered with, and the file that each must show. */
  readonly expected: readonly { readonly path: string; readonly file: string | null }[];
  readonly seeds: readonly Seed[];
}

/** The same inside and outside. */
export function fileIdentity(path: string): string {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return `${stats?.dev}:${stats?.ino}`;
}
