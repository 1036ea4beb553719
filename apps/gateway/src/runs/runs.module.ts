import { Module } from '@nestjs/common';
import { SharedModule } from '../shared/shared.module.js';
import { AgentsController } from './agents.controller.js';
import { LaunchService } from './launch.service.js';
import { RunsController } from './runs.controller.js';

@Module({
  imports: [SharedModule],
  controllers: [RunsController, AgentsController],
  providers: [LaunchService],
  exports: [LaunchService],
})
export class RunsModule {}
