import type { DataFolder } from '#platform/data-folder';

/** The options that every command takes, from its flags and the environment. */
export interface Settings {
  readonly data: DataFolder;
  /** The --config flag alone. `findConfigFile` knows where else to look. */
  readonly config: string | undefined;
  readonly url: string | undefined;
  /** The URL of the services' NATS server, which also holds the journal if that is set to `jetstream`. */
  readonly nats?: string | undefined;
  readonly json: boolean;
}
