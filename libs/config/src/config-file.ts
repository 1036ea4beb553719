import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { decodeText } from '#platform/text';
import { ConfigError } from './config-error.js';

export const CONFIG_BYTES_MAX = 1024 * 1024;

const REPOSITORY_CONFIG = '.belay.yaml';
/** As the `journal` setting, it means the NATS server that the services talk over. */
export const OWN_JETSTREAM = 'jetstream';

export interface TextFile {
  readonly path: string;
  readonly text: string;
}

type Env = Readonly<Record<string, string | undefined>>;

/** Where the config is looked for, and whether the user named that place. */
export function configPath(flag: string | undefined, env: Env): { path: string; named: boolean } {
  const named = flag ?? (env.BELAY_CONFIG || undefined);
  if (named !== undefined) return { path: resolve(named), named: true };
  const base = env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config');
  return { path: resolve(base, 'belay', 'config.yaml'), named: false };
}

export function findConfigFile(flag: string | undefined, env: Env): TextFile | undefined {
  const { path, named } = configPath(flag, env);
  const text = readTextFile(path);
  if (text !== undefined) return { path, text };
  if (named) throw new ConfigError(`${path}: no such file. Check the path, or create a config with \`belay init\`.`);
  return undefined;
}

export function findRepositoryConfig(cwd: string): TextFile | undefined {
  const path = join(cwd, REPOSITORY_CONFIG);
  const text = readTextFile(path);
  if (text !== undefined && Buffer.byteLength(JSON.stringify(text)) > REQUEST_BYTES_MAX)
    throw new ConfigError(`${path}: a repository's config may be at most ${REQUEST_BYTES_MAX / 1024} KiB.`);
  return text === undefined ? undefined : { path, text };
}

/** Undefined if there is no such file. */
export function readTextFile(path: string): string | undefined {
  const bytes = readBytes(path);
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  const bad = text.search(/[\0\uFFFD]/);
  if (bad < 0) return text;
  const line = text.slice(0, bad).split('\n').length;
  throw new ConfigError(`${path}:${line}: this is not UTF-8 text. Save the file as UTF-8.`);
}

function readBytes(path: string): Buffer | undefined {
  let problem: string;
  try {
    const stats = statSync(path);
    // A pipe or a device could block for ever, and a repository can link its config to one.
    if (!stats.isFile())
      problem = stats.isDirectory() ? 'this is a directory, not a file' : 'this is not a regular file';
    else if (stats.size > CONFIG_BYTES_MAX) problem = 'a config may be at most 1 MiB';
    else return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    problem = code === 'EACCES' ? 'you may not read this file' : `the file cannot be read (${code ?? 'unknown error'})`;
  }
  throw new ConfigError(`${path}: ${problem}.`);
}
