import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { identityOf } from './process-identity.js';
import { MAIN_RUNNER } from '#domain/ids';
import { describeError, errorCode } from './errors.js';
import { systemEntropy } from './system.js';
import { Failure } from './failure.js';
import { readSecretFile } from './secret-file.js';

/** Each server in a data folder has a named slot. This is the shared server's; a run that serves itself takes another. */
export const MAIN_SLOT = MAIN_RUNNER;

/** Files that a service manager may supply from outside the folder, and the variable that names each. */
const SUPPLIED_BY = {
  token: 'BELAY_OWNER_TOKEN_FILE',
  'seal.key': 'BELAY_SEAL_KEY_FILE',
  'seal.pub': 'BELAY_SEAL_PUB_FILE',
} as const;

export interface ServerAddress {
  readonly slot: string;
  readonly url: string;
  readonly pid: number;
  /** Tells its process from a later one with the same pid. */
  readonly identity: string | undefined;
  /** Where it keeps its journal. */
  readonly journal: string;
  /** Only a server that takes SIGUSR2 as the order to restart has this. Its pid then stays the same. */
  readonly restarts?: {
    readonly startedAt: number;
    readonly isOnDemand: boolean;
    /** The config that it will read again. One that was named must exist. */
    readonly config: { readonly path: string; readonly named: boolean };
  };
}

/** Where one user's journal, ledgers, token and servers' addresses live. All of it is private to that user. */
export class DataFolder {
  readonly path: string;

  constructor(
    flag: string | undefined,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    const { BELAY_DATA, XDG_STATE_HOME = '' } = env;
    const state = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state');
    this.path = resolve([flag, BELAY_DATA].find(Boolean) ?? join(state, 'belay'));
  }

  get journalFile(): string {
    return join(this.path, 'journal.sqlite');
  }

  get logFile(): string {
    return join(this.path, 'server.log');
  }

  get tokensFile(): string {
    return join(this.path, 'tokens.json');
  }

  /** The rules that people had remembered for projects. */
  get rememberedFile(): string {
    return join(this.path, 'remembered.json');
  }

  /** Holds the write ledgers, and the private files that a launch hands to its agent. */
  get runnerFolder(): string {
    return join(this.path, 'runner');
  }

  /** Holds the private homes of confined agents, with their conversations. */
  get homesFolder(): string {
    return join(this.path, 'homes');
  }

  get recordingsFolder(): string {
    return join(this.path, 'recordings');
  }

  /** Holds what each run changed in its repositories. */
  get patchesFolder(): string {
    return join(this.path, 'patches');
  }

  /** Records which prompts have been sent to the webhooks. */
  claimsFolder(slot: string): string {
    return join(this.path, 'notices', slot);
  }

  get plansFolder(): string {
    return join(this.path, 'plans');
  }

  get worktreesFolder(): string {
    return join(this.path, 'worktrees');
  }

  /** Records each export, and each run that was pruned. */
  get custodyFile(): string {
    return join(this.path, 'custody.jsonl');
  }

  get ledgersFolder(): string {
    return join(this.runnerFolder, 'ledgers');
  }

  ledgerFile(runId: string): string {
    return join(this.ledgersFolder, `${runId}.jsonl`);
  }

  /** Locks, addresses and a private NATS server's settings. */
  serverFile(name: string): string {
    return join(this.path, 'servers', name);
  }

  /** Where a runner finds the keeper that holds its agents. */
  keeperSocket(runnerId: string): string {
    return this.serverFile(`${runnerId}.keeper`);
  }

  noteKeeper(runnerId: string, pid: number): void {
    writeFileSync(this.serverFile(`${runnerId}.keeper.pid`), `${pid}\n${identityOf(pid) ?? ''}\n`, { mode: 0o600 });
  }

  /** The pid of this runner's keeper, if it lives. Without its runner it lives only while it holds a run. */
  keeperOf(runnerId: string): number | undefined {
    const [pid = '', identity] = this.read(join('servers', `${runnerId}.keeper.pid`))?.split('\n') ?? [];
    return identity && identityOf(Number(pid)) === identity ? Number(pid) : undefined;
  }

  /** A copy of the shared server's certificate, if it has one. */
  get certificateFile(): string {
    return this.serverFile('gateway.pem');
  }

  /** Creates the folder and its owner's token if need be, and returns that token. */
  prepare(): string {
    const supplied = this.supplied('token');
    this.ensureExists();
    return supplied ?? this.orUnusable(() => this.readOrCreate('token', () => systemEntropy.token(48)));
  }

  ensureExists(): void {
    this.orUnusable(() => mkdirSync(this.serverFile(''), { recursive: true, mode: 0o700 }));
  }

  private orUnusable<Result>(write: () => Result): Result {
    try {
      return write();
    } catch (error) {
      throw new Failure(
        'data_unusable',
        `The data folder ${this.path} cannot be used: ${describeError(error)}. Choose another with --data.`,
      );
    }
  }

  token(): string | undefined {
    return this.supplied('token') ?? this.read('token');
  }

  /** The text of the file that a variable names in place of the folder's own, if one does. */
  supplied(name: keyof typeof SUPPLIED_BY): string | undefined {
    const file = this.suppliedFile(name);
    return file === undefined ? undefined : readSecretFile(SUPPLIED_BY[name], file);
  }

  suppliedFile(name: keyof typeof SUPPLIED_BY): string | undefined {
    return [this.env[SUPPLIED_BY[name]]].find(Boolean);
  }

  suppliedFiles(): string[] {
    return Object.values(SUPPLIED_BY).flatMap((variable) => this.env[variable] || []);
  }

  /** Where the server in a slot leaves its address for clients to find. */
  addressFile(slot: string): string {
    return this.serverFile(`${slot}.json`);
  }

  /** The servers whose process is still there, the shared one first. */
  servers(): ServerAddress[] {
    return this.addresses()
      .filter(isRunning)
      .sort((one, other) => Number(other.slot === MAIN_SLOT) - Number(one.slot === MAIN_SLOT));
  }

  sharedServer(): ServerAddress | undefined {
    return this.servers().find(({ slot }) => slot === MAIN_SLOT);
  }

  /** The servers that died and left their address behind. */
  deadServers(): ServerAddress[] {
    return this.addresses().filter((address) => !isRunning(address));
  }

  /** Reads a file, and first makes it if it is missing. It is linked into place, so servers that start together agree. */
  readOrCreate(name: string, make: () => string): string {
    const kept = this.read(name);
    if (kept !== undefined) return kept;
    const draft = this.serverFile(`${name}.${process.pid}`);
    writeFileSync(draft, `${make().trim()}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(draft, join(this.path, name));
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(draft);
    }
    return readFileSync(join(this.path, name), 'utf8').trim();
  }

  private addresses(): ServerAddress[] {
    const names = (unlessMissing(() => readdirSync(this.serverFile(''))) ?? []).filter((name) =>
      name.endsWith('.json'),
    );
    return names.flatMap(
      (name) => unlessMissing(() => JSON.parse(readFileSync(this.serverFile(name), 'utf8')) as ServerAddress) ?? [],
    );
  }

  private read(name: string): string | undefined {
    return unlessMissing(() => readFileSync(join(this.path, name), 'utf8').trim());
  }
}

export function isRunning({ pid, identity }: ServerAddress): boolean {
  return identity !== undefined && identityOf(pid) === identity;
}

/** Undefined for a missing file or broken JSON. A power cut can leave an address file empty. */
function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof SyntaxError || ['ENOENT', 'ENOTDIR'].includes(String(errorCode(error)))) return undefined;
    throw error;
  }
}
