import { Body, Controller, Get, HttpCode, Post } from '@nestjs/common';
import { DraftBody, SavePolicyBody } from '#contracts/api/policy';
import { refusalOf } from '#messaging/rpc/microservice';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { LaunchService } from '../runs/launch.service.js';
import { BackendService } from '../shared/backend.service.js';
import { Operation } from '../shared/operation.decorator.js';
import { BacktestService } from './backtest.service.js';
import { PolicyFile } from './policy-file.js';

@Controller('api/policy')
export class PolicyEditorController {
  constructor(
    private readonly file: PolicyFile,
    private readonly backtests: BacktestService,
    private readonly launches: LaunchService,
    private readonly backend: BackendService,
  ) {}

  @Get('source')
  @AllowedFor('ownerOrBrowser')
  @Operation('policy_source', "The `policies` key of the server's config, as it is written there.")
  source() {
    return this.file.source();
  }

  @Post('backtest')
  @HttpCode(200)
  @AllowedFor('ownerOrBrowser')
  @Operation('policy_backtest', 'Validates a policy, and judges the newest requests by it. It changes nothing.')
  backtest(@Body() { text }: DraftBody) {
    return this.backtests.backtest(this.file.preview(text));
  }

  @Post('source')
  @HttpCode(200)
  @AllowedFor('ownerOrBrowser')
  @Operation('policy_save', "Replaces the `policies` key of the server's config, and reloads the runs that are named.")
  async save(@CurrentUser() { actor }: Caller, @Body() { text, version, reload }: SavePolicyBody) {
    const { config, source } = this.file.save(text, version);
    this.backend.log.info('The policy was saved', { path: source.path, by: actor.name, version: source.version });
    const notices = new Set(config.notices);
    const reloaded: string[] = [];
    for (const runId of new Set(reload)) {
      try {
        for (const notice of (await this.launches.putUnder(config, runId, actor)).notices) notices.add(notice);
        reloaded.push(runId);
      } catch (error) {
        notices.add(`Run ${runId} may still be under its old policy. ${refusalOf(error, this.backend.log).message}`);
      }
    }
    return { source, reloaded, notices: [...notices] };
  }
}
