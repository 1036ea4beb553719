import { createRequire } from 'node:module';
import { Controller, Get, Header, Query } from '@nestjs/common';
import type { InstallationReport } from '#contracts/messages/health';
import { Refusal } from '#domain/refusals';
import type { Statistics } from '#domain/projections/views/statistics';
import { AllowedFor } from '../auth/auth.decorator.js';
import { HealthService } from './health.service.js';
import { BackendService } from '../shared/backend.service.js';

@Controller()
export class HealthController {
  constructor(
    private readonly backend: BackendService,
    private readonly installation: HealthService,
  ) {}

  /** Whether the gateway is up. */
  @Get('api/health')
  @AllowedFor('anyone')
  health(): { status: 'ok' } {
    return { status: 'ok' };
  }

  /** Whether a supervisor and a projector are ready behind this gateway. */
  @Get('api/ready')
  @AllowedFor('anyone')
  async ready(): Promise<{ status: 'ready' }> {
    const [lacking] = await this.installation.lacking();
    if (lacking === undefined) return { status: 'ready' };
    throw new Refusal(`${lacking}_unavailable`, `No ${lacking} is ready.`);
  }

  /** The services, NATS nodes, journal and certificates, as `belay doctor` judges them. */
  @Get('api/installation')
  @AllowedFor('operators')
  report(): Promise<InstallationReport> {
    return this.installation.report();
  }

  /** This document. */
  @Get('api/openapi.json')
  @AllowedFor('anyone')
  openApi(): unknown {
    return createRequire(import.meta.url)('#openapi');
  }

  /** Decisions and waiting times over the last days. */
  @Get('api/statistics')
  @AllowedFor('viewers')
  statistics(@Query('days') days?: string): Promise<Statistics> {
    return this.backend.projector.statistics({ days: Number(days ?? 7) });
  }

  /**
   * Prometheus metrics.
   * @produces text/plain
   */
  @Get('metrics')
  @Header('Content-Type', 'text/plain; version=0.0.4; charset=utf-8')
  @AllowedFor('viewers')
  metrics(): Promise<string> {
    return this.backend.projector.metrics({});
  }
}
