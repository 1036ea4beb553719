import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import type { ProjectorApi } from '#contracts/messages/projector';
import { MetricsExporter } from './metrics-exporter.js';

/** Served apart from the other queries, since only the leading projector has the counts. */
@Controller()
export class MetricsController implements Pick<ProjectorApi, 'metrics'> {
  constructor(private readonly exporter: MetricsExporter) {}

  @MessagePattern('metrics')
  metrics() {
    return this.exporter.text();
  }
}
