import { Module } from '@nestjs/common';
import { SharedModule } from '../shared/shared.module.js';
import { HealthController } from './health.controller.js';
import { HealthService } from './health.service.js';

@Module({ imports: [SharedModule], controllers: [HealthController], providers: [HealthService] })
export class HealthModule {}
