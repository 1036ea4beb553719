import { Inject, Injectable } from '@nestjs/common';
import type { Config } from '#config/config';
import { readTextFile, type TextFile } from '#config/config-file';
import { outputsOf } from '#config/outputs';
import { isSlowToRead, readAside } from '#config/aside/read-aside';
import { readConfig } from '#config/read-config';
import { GATEWAY_OPTIONS, type GatewayOptions } from './gateway-options.js';

@Injectable()
export class GatewayConfig {
  /** A large file is read once for each edit. */
  private slowToRead: { readonly text: string; readonly config: Config } | undefined;

  constructor(@Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions) {}

  get atStart(): Config {
    return this.options.config;
  }

  /** Reads the config file again, so that an edit applies to the next launch without a restart. */
  current(): Config {
    const { configFile } = this.options;
    const text = readTextFile(configFile);
    if (text === undefined) return this.atStart;
    if (text === this.slowToRead?.text) return this.slowToRead.config;
    const config = readConfig(text, configFile, { isLocal: false });
    this.slowToRead = isSlowToRead(text) ? { text, config } : undefined;
    return config;
  }

  /** Webhooks are the server's, so those of any other file that a run is put under have no effect. */
  async idleWebhookNotices({ path, text }: TextFile): Promise<string[]> {
    const { configFile } = this.options;
    if (path === configFile || outputsOf(await readAside('config', { path, text })).webhooks.length === 0) return [];
    return [`The webhooks in ${path} are not used. This server takes its webhooks from ${configFile}.`];
  }
}
