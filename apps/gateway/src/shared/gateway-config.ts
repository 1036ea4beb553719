import type { Config } from '#config/config';
import { readTextFile } from '#config/config-file';
import { readConfig } from '#config/read-config';

/** What this server was set up with. */
export class GatewayConfig {
  private visitorUntil = 0;

  constructor(
    private readonly configFile: string,
    /** As it was at the start. */
    readonly config: Config,
    /** The key that seals this installation's runs, if the gateway was given it. */
    readonly sealKey: () => string | undefined,
  ) {}

  get expectsVisitor(): boolean {
    return Date.now() < this.visitorUntil;
  }

  /** Read again for each launch, so that an edit needs no restart. */
  currentConfig(): Config {
    const text = readTextFile(this.configFile);
    return text === undefined ? this.config : readConfig(text, this.configFile, { isLocal: false });
  }

  /** A background server must not leave while a link that it handed out is still good. */
  expectVisitorUntil(at: number): void {
    this.visitorUntil = at;
  }
}
