import { rmSync } from 'node:fs';
import type { DataFolder, ServerAddress } from '#platform/data-folder';
import { identityOf } from '#platform/process-identity';
import { replaceFile } from '#platform/replace-file';

/** All four services, however they are run. */
export interface Server {
  readonly url: string;
  /** Of a split server: its private NATS as a dashboard reaches it, and its processes by name. */
  readonly details: { readonly natsUrl?: string; readonly pids?: Readonly<Record<string, number | undefined>> };
  isIdle?(): Promise<boolean>;
  stop(): Promise<void>;
  /** Stops without ending the runs. This process must end or be replaced next. */
  handOver(): Promise<void>;
}

/** Lets clients find the server until it is stopped, which also gives up its slot's lock. */
export function publish(
  data: DataFolder,
  server: Pick<Server, 'url' | 'stop'>,
  { unlock, ...given }: Pick<ServerAddress, 'slot' | 'journal' | 'restarts'> & { unlock?: () => void },
) {
  const { slot } = given;
  const address: ServerAddress = { ...given, url: server.url, pid: process.pid, identity: identityOf(process.pid) };
  replaceFile(data.addressFile(slot), JSON.stringify(address), 0o600);
  const stop = async () => {
    rmSync(data.addressFile(slot), { force: true });
    await server.stop();
    unlock?.();
  };
  return { address, stop };
}

/** A restart ends no run. */
export type Ending = 'stop' | 'restart';

/** Resolves at the next signal to stop. It also ignores a closed stdout, which would otherwise end the process. */
export function nextSignal(): Promise<Ending> {
  process.stdout.on('error', () => undefined);
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve('stop'));
    process.on('SIGUSR2', () => resolve('restart'));
  });
}
