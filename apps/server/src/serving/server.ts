/** In the order in which they stop: the runner ends the runs while the others are still there to journal and show it. */
export const SERVICE_NAMES = ['runner', 'supervisor', 'gateway', 'projector'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

/** All four services, however they are run. */
export interface Server {
  readonly url: string;
  /** What else the ready line says. */
  readonly details: { readonly natsUrl?: string; readonly pids?: Readonly<Record<string, number | undefined>> };
  isIdle?(): Promise<boolean>;
  stop(): Promise<void>;
}

/** From here on only a signal ends a server, and not a reader of its ready line that has gone. */
export function nextSignal(): Promise<void> {
  process.stdout.on('error', () => undefined);
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}
