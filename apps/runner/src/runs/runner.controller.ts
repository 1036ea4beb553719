import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import {
  CensusRequest,
  CommitOrder,
  WorkspaceOrder,
  AdvisoryHookOrder,
  GateHooksOrder,
  HookOrder,
  Inquiry,
  KeepOutputOrder,
  KeysOrder,
  LaunchOrder,
  OfPrompt,
  OutputRequest,
  PrepareOrder,
  ResizeOrder,
  type RunnerApi,
  StdinOrder,
  StopOrder,
  SubmissionQuery,
  WriteOrder,
} from '#contracts/messages/runner';
import { OfAgent, OfRun } from '#contracts/messages/common';
import { finishInTurns } from '#platform/turns';
import { compilePatterns } from '#terminal/reading/user-patterns';
import { Runner } from './runner.js';

@Controller()
export class RunnerController implements RunnerApi {
  constructor(private readonly runner: Runner) {}

  @MessagePattern('prepare')
  async prepare(@Payload() order: PrepareOrder) {
    await finishInTurns(compilePatterns(order.plan.patterns));
    return this.runner.prepare(order);
  }

  @MessagePattern('launch')
  launch(@Payload() order: LaunchOrder) {
    return this.runner.launch(order);
  }

  @MessagePattern('furnish')
  furnish(@Payload() order: WorkspaceOrder) {
    return this.runner.furnish(order);
  }

  @MessagePattern('keepOutput')
  keepOutput(@Payload() order: KeepOutputOrder) {
    return this.runner.keepOutput(order);
  }

  @MessagePattern('commitWork')
  commitWork(@Payload() order: CommitOrder) {
    return this.runner.commitWork(order);
  }

  @MessagePattern('isSubmitting')
  isSubmitting(@Payload() query: SubmissionQuery) {
    return this.runner.isSubmitting(query);
  }

  @MessagePattern('runHook')
  runHook(@Payload() order: HookOrder) {
    return this.runner.runHook(order);
  }

  @MessagePattern('runGateHooks')
  runGateHooks(@Payload() order: GateHooksOrder) {
    return this.runner.runGateHooks(order);
  }

  @MessagePattern('runAdvisoryHook')
  runAdvisoryHook(@Payload() order: AdvisoryHookOrder) {
    return this.runner.runAdvisoryHook(order);
  }

  @MessagePattern('stop')
  stop(@Payload() order: StopOrder) {
    return this.runner.stop(order);
  }

  @MessagePattern('write')
  write(@Payload() order: WriteOrder) {
    return this.runner.write(order);
  }

  @MessagePattern('inquire')
  inquire(@Payload() inquiry: Inquiry) {
    return this.runner.inquire(inquiry);
  }

  @MessagePattern('type')
  type(@Payload() order: KeysOrder) {
    return this.runner.type(order);
  }

  @MessagePattern('resize')
  resize(@Payload() order: ResizeOrder) {
    return this.runner.resize(order);
  }

  @MessagePattern('census')
  census(@Payload() request: CensusRequest) {
    return this.runner.census(request);
  }

  @MessagePattern('release')
  release(@Payload() run: OfRun) {
    return this.runner.release(run);
  }

  @MessagePattern('evict')
  evict(@Payload() run: OfRun) {
    return this.runner.evict(run);
  }

  @MessagePattern('lastSeen')
  lastSeen(@Payload() run: OfRun) {
    return this.runner.lastSeen(run);
  }

  @MessagePattern('output')
  output(@Payload() request: OutputRequest) {
    return this.runner.output(request);
  }

  @MessagePattern('stdin')
  stdin(@Payload() order: StdinOrder) {
    return this.runner.stdin(order);
  }

  @MessagePattern('screen')
  screen(@Payload() agent: OfAgent) {
    return this.runner.screen(agent);
  }

  @MessagePattern('request')
  request(@Payload() prompt: OfPrompt) {
    return this.runner.request(prompt);
  }
}
