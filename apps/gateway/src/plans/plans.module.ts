import { Module } from '@nestjs/common';
import { RunsModule } from '../runs/runs.module.js';
import { SharedModule } from '../shared/shared.module.js';
import { PlansController } from './plans.controller.js';
import { PlansService } from './plans.service.js';

@Module({ imports: [SharedModule, RunsModule], controllers: [PlansController], providers: [PlansService] })
export class PlansModule {}
