import type { DataFolder } from '#platform/data-folder';

/** What the options that every command takes come to. */
export interface Settings {
  readonly data: DataFolder;
  /** The --config flag alone. `findConfigFile` knows where else to look. */
  readonly config: string | undefined;
  readonly url: string | undefined;
  /** The NATS server of the services, which the journal `jetstream` stands for. */
  readonly nats?: string | undefined;
  readonly json: boolean;
}
