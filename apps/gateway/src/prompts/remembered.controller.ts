import { Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { IdParams } from '#contracts/api/parameters';
import { runOf } from '#domain/ids';
import type { RememberedRule } from '#domain/policy/remembered-rule';
import { Refusal } from '#domain/refusals';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { allPages } from '../shared/all-pages.js';
import { BackendService, requestDeadline } from '../shared/backend.service.js';
import { Operation } from '../shared/operation.decorator.js';

@Controller('api/policy/remembered')
export class RememberedController {
  constructor(private readonly backend: BackendService) {}

  @Get()
  @AllowedFor('terminals')
  @Operation('policy_remembered', 'Lists the rules that are remembered for projects and for live runs, oldest first.')
  async list() {
    const agents = await allPages((page) => this.backend.projector.agents(page));
    const runIds = [...new Set(agents.map(({ runId }) => runId))];
    const lists = await Promise.all([this.backend.supervisor.projectRules({}), ...runIds.map((id) => this.ofRun(id))]);
    return lists.flat().sort((one, other) => one.at.localeCompare(other.at));
  }

  @Post(':id/forget')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('policy_forget', 'Forgets a remembered rule, also in live runs.')
  async forget(@CurrentUser() { actor }: Caller, @Param() { id: ruleId }: IdParams) {
    const runId = runOf(ruleId);
    if (!runId) throw new Refusal('rule_unknown');
    const { rule } = await this.backend.supervisor.forgetProjectRule({ ruleId, actor, expiresAt: requestDeadline() });
    if (rule) return rule;
    const forgetting = this.backend.command(runId, { type: 'ForgetRule', actor, ruleId });
    const { forgotten } = await forgetting.catch((error: unknown) => {
      throw Refusal.from(error)?.code === 'run_stale' ? new Refusal('rule_unknown') : error;
    });
    if (!forgotten) throw new Refusal('rule_unknown');
    return forgotten;
  }

  private async ofRun(run: string): Promise<readonly RememberedRule[]> {
    return (await this.backend.projector.status({ run })).remembered ?? [];
  }
}
