import { spawn } from 'node:child_process';
import { chmodSync, closeSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoringErrors } from '#platform/errors';
import { Failure } from '#platform/failure';
import { packageFile } from '#platform/package-file';
import type { Child, Greeting, Notice, Request } from './protocol.js';
import { connectTo, listenAt, PATIENCE_MS, receive, receiveDescriptors } from './sockets.js';
import { send, sendDescriptors, socketPair } from './sockets.js';

/** A keeper that is just leaving hangs up too, and is gone soon after. */
const TRIES = 20;
const RETRY_MS = 50;

export interface LinkListener {
  exited(child: Child): void;
  /** The keeper has died, or stopped answering. Never called from within a request. */
  lost(link: Link): void;
}

/** A runner's connection to one keeper process. */
export class Link {
  pid = 0;
  private readonly fd: number;
  private readonly socket: Socket;
  /** Undefined if the keeper hung up first. */
  private readonly greeting: Promise<Greeting | undefined>;
  private isClosed = false;

  private constructor(
    private readonly connection: number,
    listener: LinkListener,
  ) {
    const [own, theirs] = socketPair();
    ignoringErrors(() => sendDescriptors(connection, [theirs]));
    closeSync(theirs);
    this.fd = own;
    this.socket = new Socket({ fd: own, writable: false }).on('error', () => undefined);
    this.greeting = new Promise((resolve) => {
      createInterface({ input: this.socket })
        .on('error', () => undefined)
        .on('line', (line) => {
          const notice = JSON.parse(line) as Notice;
          if (notice.type === 'greeting') resolve(notice);
          if (notice.type === 'exited') listener.exited(notice);
        });
      this.socket.once('close', () => {
        closeSync(connection);
        resolve(undefined);
        if (!this.isClosed && this.pid !== 0) listener.lost(this);
      });
    });
  }

  /** Starts a keeper that waits `aloneMs` for a runner. Requests can be sent at once. */
  static toNewKeeper(path: string, aloneMs: number, listener: LinkListener): Link {
    rmSync(path, { force: true });
    const socket = listenAt(path);
    try {
      chmodSync(path, 0o600);
      const args = ['--no-global-search-paths', '--max-semi-space-size=1', packageFile('dist/bin/keeper.cjs')];
      const keeper = spawn(process.execPath, [...args, path, String(aloneMs)], {
        cwd: '/',
        detached: true,
        // Node itself may need this one to start.
        env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
        stdio: ['ignore', 'ignore', 'ignore', socket],
      });
      keeper.on('error', () => undefined).unref();
      const connection = keeper.pid && connectTo(path);
      if (!keeper.pid || !connection) throw new Error('The keeper, which holds the agents, could not be started.');
      return Object.assign(new Link(connection, listener), { pid: keeper.pid });
    } finally {
      closeSync(socket);
    }
  }

  /** Undefined if no keeper is there. */
  static async toKeeperAt(path: string, listener: LinkListener) {
    for (let tries = 0; tries < TRIES; tries++) {
      const connection = connectTo(path);
      if (connection === undefined) return undefined;
      const link = new Link(connection, listener);
      const greeting = await Promise.race([link.greeting, sleep(PATIENCE_MS, null, { ref: false })]);
      if (greeting) {
        link.pid = greeting.pid;
        const total = greeting.held.reduce((sum, [, count]) => sum + count, 0);
        const fds = receiveDescriptors(connection, total);
        if (fds.length < total) throw unusable(path, `holds ${total} open files. Raise this process's limit on those`);
        return { link, greeting, held: new Map(greeting.held.map(([name, count]) => [name, fds.splice(0, count)])) };
      }
      link.close();
      if (greeting === null) throw unusable(path, 'does not answer. If it is suspended, let it go on');
      await sleep(RETRY_MS);
    }
    throw unusable(path, 'refuses this process, as it does any that an agent started. Start it from another terminal');
  }

  /** Once this returns, the keeper will carry it out even if this process dies. A failure ends the link. */
  request(request: Request, fds: readonly number[] = []): void {
    this.orLose(() => {
      sendDescriptors(this.connection, fds);
      send(this.fd, Buffer.from(`${JSON.stringify(request)}\n`));
    });
  }

  /** Blocks for the reply to `spawn`. Undefined if none came. */
  reply(): number | undefined {
    return this.orLose(() => receive(this.connection, 4).readInt32LE(0));
  }

  close(): void {
    this.isClosed = true;
    this.socket.destroy();
  }

  private orLose<Result>(work: () => Result): Result | undefined {
    try {
      return this.socket.destroyed ? undefined : work();
    } catch {
      this.socket.destroy();
      return undefined;
    }
  }
}

function unusable(path: string, why: string): Failure {
  return new Failure('keeper_unusable', `The keeper at ${path}, which holds the agents of an earlier runner, ${why}.`);
}
