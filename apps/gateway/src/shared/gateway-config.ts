import { Inject, Injectable } from '@nestjs/common';
import type { Config } from '#config/config';
import { readTextFile } from '#config/config-file';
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
}
