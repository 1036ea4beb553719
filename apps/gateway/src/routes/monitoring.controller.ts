import { createRequire } from 'node:module';
import { Controller, Get, Header, Query } from '@nestjs/common';
import type { InstallationReport } from '#contracts/messages/health';
import { Refusal } from '#domain/refusals';
import type { Statistics } from '#domain/projections/views/statistics';
import { For } from '../auth/allow.js';
import { Installation } from '../installation.js';
import { Services } from '../services.js';

@Controller()
export class MonitoringController {
  constructor(
    private readonly services: Services,
    private readonly installation: Installation,
  ) {}

  /** Whether the gateway is up. */
  @Get('api/health')
  @For('anyone')
  health(): { status: 'ok' } {
    return { status: 'ok' };
  }

  /** Whether a supervisor and a projector are ready behind this gateway. */
  @Get('api/ready')
  @For('anyone')
  async ready(): Promise<{ status: 'ready' }> {
    const [lacking] = await this.installation.lacking();
    if (lacking === undefined) return { status: 'ready' };
    throw new Refusal(`${lacking}_unavailable`, `No ${lacking} is ready.`);
  }

  /** The services, NATS nodes, journal and certificates, as `belay doctor` judges them. */
  @Get('api/installation')
  @For('operators')
  report(): Promise<InstallationReport> {
    return this.installation.report();
  }

  /** This document. */
  @Get('api/openapi.json')
  @For('anyone')
  openApi(): unknown {
    return createRequire(import.meta.url)('#openapi');
  }

  /** Decisions and waiting times over the last days. */
  @Get('api/statistics')
  @For('viewers')
  statistics(@Query('days') days?: string): Promise<Statistics> {
    return this.services.projector.statistics({ days: Number(days ?? 7) });
  }

  /**
   * Prometheus metrics.
   * @produces text/plain
   */
  @Get('metrics')
  @Header('Content-Type', 'text/plain; version=0.0.4; charset=utf-8')
  @For('viewers')
  metrics(): Promise<string> {
    return this.services.projector.metrics({});
  }
}
