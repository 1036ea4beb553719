/** All four services, however they are run. */
export interface Server {
  readonly url: string;
  /** Of a split server: its private NATS as a dashboard reaches it, and its processes by name. */
  readonly details: { readonly natsUrl?: string; readonly pids?: Readonly<Record<string, number | undefined>> };
  isIdle?(): Promise<boolean>;
  stop(): Promise<void>;
}

/** Resolves at the next signal to stop. It also ignores a closed stdout, which would otherwise end the process. */
export function nextSignal(): Promise<void> {
  process.stdout.on('error', () => undefined);
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
