import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { PlanBody, type PlanLaunched } from '#contracts/api/http';
import type { Receipt } from '#contracts/messages/supervisor';
import type { PlanView } from '#domain/projections/views/plan-view';
import { CurrentUser, For } from '../auth/allow.js';
import type { Caller } from '../auth/auth.guard.js';
import { planSeenBy } from '../auth/withheld.js';
import { PlanLauncher } from '../launching/plan-launcher.js';
import { Services } from '../services.js';

@Controller('api')
export class PlansController {
  constructor(
    private readonly services: Services,
    private readonly launcher: PlanLauncher,
  ) {}

  /** Starts, resumes or restarts a plan as a new run, and replies before it has finished. */
  @Post('plans')
  @For('operators')
  launch(@CurrentUser() caller: Caller, @Body() body: PlanBody): Promise<PlanLaunched> {
    return this.launcher.launch(caller, body);
  }

  /** A plan's tasks, and how far each has got. */
  @Get('runs/:run/plan')
  @For('viewers')
  async show(@CurrentUser() caller: Caller, @Param('run') run: string): Promise<PlanView> {
    return planSeenBy(caller, await this.services.projector.plan({ run }));
  }

  /** Holds a plan's new dispatches. Its running tasks carry on. */
  @Post('runs/:run/pause')
  @HttpCode(200)
  @For('operators')
  pause(@CurrentUser() { actor }: Caller, @Param('run') run: string): Promise<Receipt> {
    return this.services.command(run, { type: 'Pause', actor });
  }

  /** Lets a paused plan go on. */
  @Post('runs/:run/unpause')
  @HttpCode(200)
  @For('operators')
  unpause(@CurrentUser() { actor }: Caller, @Param('run') run: string): Promise<Receipt> {
    return this.services.command(run, { type: 'Unpause', actor });
  }
}
