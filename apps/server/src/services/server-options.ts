import type { Config } from '#config/config';
import { LOOPBACK_GATEWAY } from '#config/gateway-settings';
import type { DataFolder } from '#platform/data-folder';

/** What the flags, the environment and the config come to, for any server or service. */
export interface ServerOptions {
  readonly data: DataFolder;
  /** A file's path or a store's URL. */
  readonly journal: string;
  /** The journal as the user named it, if they did. Clients compare theirs with it, and "jetstream" holds no password. */
  readonly journalSetting: string | undefined;
  /** The config's path, even if there is no such file. */
  readonly configFile: string;
  readonly config: Config;
  /** A command started it, on any free port. */
  readonly isOnDemand?: boolean;
}

/** For a server that a command starts on demand. The config's addresses are left free for `belay up`. */
export function onLoopback(options: ServerOptions): ServerOptions {
  const { config } = options;
  const gateway = { ...LOOPBACK_GATEWAY, viewersSeeTerminals: config.gateway.viewersSeeTerminals };
  const telemetry = { ...config.telemetry, prometheus: { enabled: false } };
  return { ...options, isOnDemand: true, config: { ...config, telemetry, gateway } };
}
