/** Why a path is in a sandbox. A `guarded` one lies in a writable folder, and holds what could run later outside. */
export type MountPurpose = 'system' | 'toolchain' | 'workspace' | 'extra' | 'home' | 'git' | 'guarded' | 'belay';

/** What is written to a `private` path goes to a folder of Belay's, and not to the path of that name outside. */
export type MountAccess = 'read' | 'write' | 'private' | 'hidden';

export interface MountRecord {
  readonly path: string;
  readonly access: MountAccess;
  readonly purpose: MountPurpose;
}

/** What a confined process could reach with no prompt. Every other connection is in the journal as one. */
export interface NetworkRecord {
  /** Each `host:port` to which Belay sent its requests for a model, and added its key. */
  readonly providers: readonly string[];
  /** Each `host:port` that it could connect to itself. */
  readonly openHosts: readonly string[];
  /** The ports of the runner's own loopback. */
  readonly ports: readonly number[];
  readonly upstreamProxy: string | null;
}

/** What one confined process was given. */
export interface SandboxRecord {
  readonly user: string;
  /** A later mount covers an earlier one. */
  readonly mounts: readonly MountRecord[];
  /** The ports on the sandbox's own loopback at which Belay listens. */
  readonly listeners: readonly { readonly name: string; readonly port: number }[];
  readonly network?: NetworkRecord | undefined;
}
