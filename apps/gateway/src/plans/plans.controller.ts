import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { PlanBody, type PlanLaunched } from '#contracts/api/http';
import type { Receipt } from '#contracts/messages/supervisor';
import type { PlanView } from '#domain/projections/views/plan-view';
import { CurrentUser, AllowedFor } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/auth.service.js';
import { planSeenBy } from '../auth/visibility.js';
import { PlansService } from './plans.service.js';
import { BackendService } from '../shared/backend.service.js';

@Controller('api')
export class PlansController {
  constructor(
    private readonly backend: BackendService,
    private readonly launcher: PlansService,
  ) {}

  /** Starts, resumes or restarts a plan as a new run, and replies before it has finished. */
  @Post('plans')
  @AllowedFor('operators')
  launch(@CurrentUser() caller: Caller, @Body() body: PlanBody): Promise<PlanLaunched> {
    return this.launcher.launch(caller, body);
  }

  /** A plan's tasks, and how far each has got. */
  @Get('runs/:run/plan')
  @AllowedFor('viewers')
  async show(@CurrentUser() caller: Caller, @Param('run') run: string): Promise<PlanView> {
    return planSeenBy(caller, await this.backend.projector.plan({ run }));
  }

  /** Holds a plan's new dispatches. Its running tasks carry on. */
  @Post('runs/:run/pause')
  @HttpCode(200)
  @AllowedFor('operators')
  pause(@CurrentUser() { actor }: Caller, @Param('run') run: string): Promise<Receipt> {
    return this.backend.command(run, { type: 'Pause', actor });
  }

  /** Lets a paused plan go on. */
  @Post('runs/:run/unpause')
  @HttpCode(200)
  @AllowedFor('operators')
  unpause(@CurrentUser() { actor }: Caller, @Param('run') run: string): Promise<Receipt> {
    return this.backend.command(run, { type: 'Unpause', actor });
  }
}
