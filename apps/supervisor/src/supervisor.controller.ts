import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import {
  CommandRequest,
  FactsReport,
  ForgetRequest,
  KeysRequest,
  ResizeRequest,
  StartRunRequest,
  type SupervisorApi,
} from '#contracts/messages/supervisor';
import { compileInSteps } from '#domain/policy/judge';
import type { Policies } from '#domain/run/model/events';
import { finishInTurns } from '#platform/turns';
import { Supervisor } from './supervisor.js';

@Controller()
export class SupervisorController implements SupervisorApi {
  constructor(private readonly supervisor: Supervisor) {}

  @MessagePattern('startRun')
  async startRun(@Payload() request: StartRunRequest) {
    await this.compile(request.policies);
    return this.supervisor.startRun(request);
  }

  @MessagePattern('command')
  async command(@Payload() request: CommandRequest) {
    if (request.command.type === 'ReloadPolicy') await this.compile(request.command);
    return this.supervisor.command(request);
  }

  @MessagePattern('type')
  type(@Payload() request: KeysRequest) {
    return this.supervisor.type(request);
  }

  @MessagePattern('resize')
  resize(@Payload() request: ResizeRequest) {
    return this.supervisor.resize(request);
  }

  @MessagePattern('projectRules')
  projectRules() {
    return this.supervisor.projectRules();
  }

  @MessagePattern('forgetProjectRule')
  forgetProjectRule(@Payload() request: ForgetRequest) {
    return this.supervisor.forgetProjectRule(request);
  }

  @MessagePattern('facts')
  facts(@Payload() report: FactsReport) {
    return this.supervisor.facts(report);
  }

  /** A large policy would otherwise hold up every run at its first prompt. */
  private async compile({ policy, tightened }: Policies): Promise<void> {
    for (const each of [policy, ...tightened.map((agent) => agent.policy)]) await finishInTurns(compileInSteps(each));
  }
}
