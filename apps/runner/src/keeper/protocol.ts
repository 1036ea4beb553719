/**
 * A keeper outlives upgrades, so a runner must work with every earlier version of this. Only add to it, and raise the
 * version when you do.
 *
 * The runner connects to the keeper's socket, and sends one end of a socket pair through it. The pair carries JSON
 * Lines both ways. The first connection carries what cannot wait for an event loop: descriptors, each batch before the
 * line that speaks of it, and the reply to `spawn`.
 */
export const VERSION = 1;

/** The descriptor at which a new keeper finds its listening socket. */
export const LISTENER_FD = 3;

export interface Program {
  readonly file: string;
  readonly argv: readonly string[];
  /** Each is `NAME=value`. */
  readonly variables: readonly string[];
  readonly cwd: string;
  /** The path of the terminal that it gets, as the leader of a new POSIX session. */
  readonly terminal: string;
}

export type Request =
  /** Replaces what was held under this name. */
  | { readonly type: 'hold'; readonly name: string; readonly count: number }
  /** Also forgets the child of this name. */
  | { readonly type: 'release'; readonly name: string }
  /** The reply is four bytes: the pid, or a negative errno. */
  | ({ readonly type: 'spawn'; readonly name: string } & Program);

export interface Child {
  readonly name: string;
  readonly pid: number;
  /** As `waitpid` gave it, once it has ended. */
  readonly status?: number | undefined;
}

export interface Greeting {
  readonly type: 'greeting';
  readonly version: number;
  readonly pid: number;
  /** In the order of their descriptors. */
  readonly held: readonly (readonly [name: string, count: number])[];
  readonly children: readonly Child[];
}

export type Notice = Greeting | ({ readonly type: 'exited' } & Child);
