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
import { Supervisor } from './supervisor.js';

@Controller()
export class SupervisorController implements SupervisorApi {
  constructor(private readonly supervisor: Supervisor) {}

  @MessagePattern('startRun')
  startRun(@Payload() request: StartRunRequest) {
    return this.supervisor.startRun(request);
  }

  @MessagePattern('command')
  command(@Payload() request: CommandRequest) {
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
}
