import { Controller, Get, Header, Query } from '@nestjs/common';
import type { Statistics } from '#domain/views/statistics';
import { For } from './access/allow.js';
import { Services } from './services.js';

@Controller()
export class MonitoringController {
  constructor(private readonly services: Services) {}

  /** Whether the gateway is up. */
  @Get('api/health')
  @For('anyone')
  health(): { status: 'ok' } {
    return { status: 'ok' };
  }

  /** Decisions and waiting times over the last days. */
  @Get('api/statistics')
  @For('viewers')
  statistics(@Query('days') days?: string): Promise<Statistics> {
    return this.services.projector.statistics({ days: Number(days ?? 7) });
  }

  /** Prometheus metrics. */
  @Get('metrics')
  @Header('Content-Type', 'text/plain; version=0.0.4; charset=utf-8')
  @For('viewers')
  metrics(): Promise<string> {
    return this.services.projector.metrics({});
  }
}
