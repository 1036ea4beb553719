import { linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { describeError, errorCode, systemEntropy } from '#contracts/system';
import { Failure } from './output/failure.js';

/** The slot of the folder's shared server. A run that serves only itself takes a slot of its own. */
export const MAIN_SLOT = 'main';

export interface ServerAddress {
  readonly slot: string;
  readonly url: string;
  readonly pid: number;
}

/** Where one user's journal, ledgers, token and servers' addresses live. All of it is private to that user. */
export class DataFolder {
  readonly path: string;

  constructor(flag: string | undefined, { BELAY_DATA, XDG_STATE_HOME = '' }: NodeJS.ProcessEnv) {
    const state = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state');
    this.path = resolve([flag, BELAY_DATA].find(Boolean) ?? join(state, 'belay'));
  }

  get journalFile(): string {
    return join(this.path, 'journal.sqlite');
  }

  get logFile(): string {
    return join(this.path, 'server.log');
  }

  get runnerFolder(): string {
    return join(this.path, 'runner');
  }

  /** Locks, addresses and a private NATS server's settings. */
  serverFile(name: string): string {
    return join(this.path, 'servers', name);
  }

  /** Creates the folder and its owner's token if need be, and returns that token. */
  prepare(): string {
    try {
      mkdirSync(this.serverFile(''), { recursive: true, mode: 0o700 });
      return this.token() ?? this.createToken();
    } catch (error) {
      throw new Failure(
        'data_unusable',
        `The data folder ${this.path} cannot be used: ${describeError(error)}. Choose another with --data.`,
      );
    }
  }

  token(): string | undefined {
    return unlessMissing(() => readFileSync(join(this.path, 'token'), 'utf8').trim());
  }

  /** Returns what takes the address away again. */
  announce({ slot, url, pid }: ServerAddress): () => void {
    const file = this.serverFile(`${slot}.json`);
    writeFileSync(`${file}.new`, JSON.stringify({ slot, url, pid }), { mode: 0o600 });
    renameSync(`${file}.new`, file);
    return () => rmSync(file, { force: true });
  }

  /** The servers whose process is still there, the shared one first. */
  servers(): ServerAddress[] {
    const names = unlessMissing(() => readdirSync(this.serverFile(''))) ?? [];
    return names
      .filter((name) => name.endsWith('.json'))
      .flatMap(
        (name) => unlessMissing(() => JSON.parse(readFileSync(this.serverFile(name), 'utf8')) as ServerAddress) ?? [],
      )
      .filter(({ pid }) => isRunning(pid))
      .sort((one, other) => Number(other.slot === MAIN_SLOT) - Number(one.slot === MAIN_SLOT));
  }

  /** Linked into place whole, so that servers that start together agree on one token. */
  private createToken(): string {
    const token = systemEntropy.token(48);
    const draft = this.serverFile(`token.${process.pid}`);
    writeFileSync(draft, `${token}\n`, { mode: 0o600 });
    try {
      linkSync(draft, join(this.path, 'token'));
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(draft);
    }
    return this.token() ?? token;
  }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  // In a container with no init, a server that was killed stays as a zombie.
  return !/\) Z /.test(unlessMissing(() => readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '');
}

/** An address is not synced, so a power cut can leave it empty. */
function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof SyntaxError || ['ENOENT', 'ENOTDIR', 'ESRCH'].includes(String(errorCode(error))))
      return undefined;
    throw error;
  }
}
