import { dirname, join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { objectIn, readSettings, type JsonObject } from '../common/json.js';

export interface Setting {
  readonly value: unknown;
  readonly file: string;
}

/** Gemini's settings files. A project's always count, since Gemini restarts with them once its folder is trusted. */
export class Settings {
  static async read({ cwd, env }: LaunchSpec, folder: string): Promise<Settings> {
    const usual = process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';
    const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? join(usual, 'settings.json');
    const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH ?? join(dirname(system), 'system-defaults.json');
    const files = [system, join(cwd, '.gemini/settings.json'), join(folder, 'settings.json'), defaults];
    const read = async (file: string) => ({ file, values: await readSettings(file) });
    return new Settings(folder, await Promise.all(files.map(read)));
  }

  private constructor(
    /** The user's `.gemini`. */
    readonly folder: string,
    private readonly strongestFirst: readonly { file: string; values: JsonObject | undefined }[],
  ) {}

  /** Each file's value for a key such as `tools.sandbox`, strongest first. */
  all(key: string): Setting[] {
    const valueIn = (values: unknown) => key.split('.').reduce((within, name) => objectIn(within)[name], values);
    return this.strongestFirst
      .map(({ file, values }) => ({ file, value: valueIn(values) }))
      .filter(({ value }) => value !== undefined);
  }

  get(key: string): Setting | undefined {
    return this.all(key)[0];
  }

  /** For a choice that only the user may make, and not a project that came with the repository. */
  usersOwn(key: string): unknown {
    return this.all(key).find(({ file }) => file === join(this.folder, 'settings.json'))?.value;
  }
}
