import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { PlanBody } from '#contracts/api/http';
import { RunParams } from '#contracts/api/parameters';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { planSeenBy } from '../auth/visibility.js';
import { BackendService } from '../shared/backend.service.js';
import { Operation } from '../shared/operation.decorator.js';
import { PlansService } from './plans.service.js';

@Controller('api')
export class PlansController {
  constructor(
    private readonly backend: BackendService,
    private readonly plans: PlansService,
  ) {}

  @Post('plans')
  @AllowedFor('operators')
  @Operation('plans_launch', 'Starts, resumes or restarts a plan as a new run, and replies before it has finished.')
  launch(@CurrentUser() caller: Caller, @Body() body: PlanBody) {
    return this.plans.launch(caller, body);
  }

  @Get('runs/:run/plan')
  @AllowedFor('viewers')
  @Operation('plans_show', "A plan's tasks, and how far each has got.")
  async show(@CurrentUser() caller: Caller, @Param() { run }: RunParams) {
    return planSeenBy(caller, await this.backend.projector.plan({ run }));
  }

  @Get('runs/:run/plan/last-words')
  @AllowedFor('terminals')
  @Operation('plans_last_words', "The last lines of each task's output, redacted.")
  lastWords(@Param() { run }: RunParams) {
    return this.plans.lastWords(run);
  }

  @Post('runs/:run/pause')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('plans_pause', "Holds a plan's new dispatches. Its running tasks carry on.")
  pause(@CurrentUser() { actor }: Caller, @Param() { run }: RunParams) {
    return this.backend.command(run, { type: 'Pause', actor });
  }

  @Post('runs/:run/unpause')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('plans_unpause', 'Lets a paused plan go on.')
  unpause(@CurrentUser() { actor }: Caller, @Param() { run }: RunParams) {
    return this.backend.command(run, { type: 'Unpause', actor });
  }
}
