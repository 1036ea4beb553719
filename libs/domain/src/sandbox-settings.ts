/** A further path that a confined agent may use. */
export interface Root {
  readonly path: string;
  /** For a path that an untrusted config chose: the granted path, out of which no link may lead it. */
  readonly within?: string;
}

/** What a confined agent gets besides its workspace. All paths are absolute. */
export interface SandboxSettings {
  readonly read: readonly Root[];
  readonly write: readonly Root[];
  /** Paths that an untrusted config took off `read`. Where a writable folder shows them, they stay read-only. */
  readonly neverWritable?: readonly string[];
  /** Belay's own files that the configs name, which stay absent even where a mounted folder holds them. */
  readonly hidden: readonly string[];
  /** Whom a runner that is root runs the agent as. */
  readonly user: string | null;
  /** The ports of the runner's own loopback that it can connect to. */
  readonly ports: readonly number[];
  /** Its variables come from a token that is not the owner's, so they choose no upstream proxy and open no host. */
  readonly hasUntrustedVariables?: boolean;
}
