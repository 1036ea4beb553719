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
import { HeadroomQuery, OfSubmittedPlan, SubmitPlanRequest } from '#contracts/messages/submissions';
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

  @MessagePattern('headroom')
  headroom(@Payload() request: HeadroomQuery) {
    return this.supervisor.submissions.headroom(request);
  }

  @MessagePattern('submitPlan')
  submitPlan(@Payload() request: SubmitPlanRequest) {
    return this.supervisor.submissions.submitPlan(request);
  }

  @MessagePattern('submittedPlan')
  submittedPlan(@Payload() request: OfSubmittedPlan) {
    return this.supervisor.submissions.submittedPlan(request);
  }

  @MessagePattern('stopSubmittedPlan')
  stopSubmittedPlan(@Payload() request: OfSubmittedPlan) {
    return this.supervisor.submissions.stopSubmittedPlan(request);
  }

  @MessagePattern('deliverSubmittedPlan')
  deliverSubmittedPlan(@Payload() request: OfSubmittedPlan) {
    return this.supervisor.submissions.deliverSubmittedPlan(request);
  }

  /** A large policy would otherwise hold up every run at its first prompt. */
  private async compile({ policy, tightened }: Policies): Promise<void> {
    for (const each of [policy, ...tightened.map((agent) => agent.policy)]) await finishInTurns(compileInSteps(each));
  }
}
