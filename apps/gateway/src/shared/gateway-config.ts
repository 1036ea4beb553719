import { Inject, Injectable } from '@nestjs/common';
import type { Config } from '#config/config';
import { readTextFile, type TextFile } from '#config/config-file';
import { outputsOf } from '#config/outputs';
import { readConfig } from '#config/read-config';
import { GATEWAY_OPTIONS, type GatewayOptions } from './gateway-options.js';

@Injectable()
export class GatewayConfig {
  constructor(@Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions) {}

  get atStart(): Config {
    return this.options.config;
  }

  /** Reads the config file again, so that an edit applies to the next launch without a restart. */
  current(): Config {
    const { configFile } = this.options;
    const text = readTextFile(configFile);
    return text === undefined ? this.atStart : readConfig(text, configFile, { isLocal: false });
  }

  /** Webhooks are the server's, so those of any other file that a run is put under have no effect. */
  idleWebhookNotices({ path, text }: TextFile): string[] {
    const { configFile } = this.options;
    if (path === configFile || outputsOf(readConfig(text, path, { isLocal: false })).webhooks.length === 0) return [];
    return [`The webhooks in ${path} are not used. This server takes its webhooks from ${configFile}.`];
  }
}
