import { createRequire } from 'node:module';
import { Controller, Get, Header, Query } from '@nestjs/common';
import { DaysQuery, UsageQuery } from '#contracts/api/parameters';
import { Refusal } from '#domain/refusals';
import { AllowedFor, Public } from '../auth/auth.decorator.js';
import { BackendService } from '../shared/backend.service.js';
import { Operation } from '../shared/operation.decorator.js';
import { HealthService } from './health.service.js';

@Controller()
export class HealthController {
  constructor(
    private readonly backend: BackendService,
    private readonly healthService: HealthService,
  ) {}

  @Get('api/health')
  @Public()
  @Operation('monitoring_health', 'Whether the gateway is up.')
  health() {
    return { status: 'ok' } as const;
  }

  @Get('api/ready')
  @Public()
  @Operation('monitoring_ready', 'Whether a supervisor and a projector are ready behind this gateway.')
  async ready() {
    const [unready] = await this.healthService.unreadyServices();
    if (unready === undefined) return { status: 'ready' } as const;
    throw new Refusal(`${unready}_unavailable`, `No ${unready} is ready.`);
  }

  @Get('api/installation')
  @AllowedFor('operators')
  @Operation('monitoring_report', 'The services, NATS nodes, journal and certificates, as `belay doctor` judges them.')
  report() {
    return this.healthService.report();
  }

  @Get('api/openapi.json')
  @Public()
  @Operation('monitoring_openApi', 'This document.')
  openApi(): unknown {
    return createRequire(import.meta.url)('#openapi');
  }

  @Get('api/statistics')
  @AllowedFor('viewers')
  @Operation('monitoring_statistics', 'Decisions and waiting times over the last days.')
  statistics(@Query() { days }: DaysQuery) {
    return this.backend.projector.statistics({ days });
  }

  @Get('api/usage')
  @AllowedFor('viewers')
  @Operation('monitoring_usage', 'Tokens and estimated cost in all runs, by run, agent, model, person or day.')
  usage(@Query() query: UsageQuery) {
    return this.backend.projector.usage(query);
  }

  @Get('metrics')
  @Header('Content-Type', 'text/plain; version=0.0.4; charset=utf-8')
  @AllowedFor('viewers')
  @Operation('monitoring_metrics', 'Prometheus metrics.', 'text/plain')
  metrics() {
    return this.backend.projector.metrics({});
  }
}
