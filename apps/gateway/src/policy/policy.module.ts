import { Module } from '@nestjs/common';
import { RunsModule } from '../runs/runs.module.js';
import { SharedModule } from '../shared/shared.module.js';
import { BacktestService } from './backtest.service.js';
import { PolicyEditorController } from './policy-editor.controller.js';
import { PolicyFile } from './policy-file.js';
import { PolicyController } from './policy.controller.js';

@Module({
  imports: [SharedModule, RunsModule],
  controllers: [PolicyController, PolicyEditorController],
  providers: [PolicyFile, BacktestService],
})
export class PolicyModule {}
