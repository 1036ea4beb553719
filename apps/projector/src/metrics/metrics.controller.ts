import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import type { ProjectorApi } from '#contracts/messages/projector';
import { MetricsExporter } from './metrics-exporter.js';

/** Apart from the other queries, since only the projector that counts may answer. */
@Controller()
export class MetricsController implements Pick<ProjectorApi, 'metrics'> {
  constructor(private readonly exporter: MetricsExporter) {}

  @MessagePattern('metrics')
  metrics() {
    return this.exporter.text();
  }
}
