import type { DataFolder } from '#platform/data-folder';

/** All four services, however they are run. */
export interface Server {
  readonly url: string;
  /** Of a split server: its private NATS as a dashboard reaches it, and its processes by name. */
  readonly details: { readonly natsUrl?: string; readonly pids?: Readonly<Record<string, number | undefined>> };
  isIdle?(): Promise<boolean>;
  stop(): Promise<void>;
}

/** Lets clients find the server until it is stopped, which also gives up its slot's lock. */
export function publish(data: DataFolder, server: Server, slot: string, journal: string, unlock: () => void) {
  const address = data.publishAddress({ slot, url: server.url, journal });
  const stop = async () => {
    data.removeAddress(address);
    await server.stop();
    unlock();
  };
  return { address, stop };
}

/** Resolves at the next signal to stop. It also ignores a closed stdout, which would otherwise end the process. */
export function nextSignal(): Promise<void> {
  process.stdout.on('error', () => undefined);
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
