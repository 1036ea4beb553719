import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { AnswerBody, ResolveBody } from '#contracts/api/http';
import { runOf } from '#domain/ids';
import { Refusal, type RefusalCode } from '#domain/refusals';
import { logFailure } from '#platform/retry';
import { IdParams } from '#contracts/api/parameters';
import type { PlainCommand } from '#contracts/messages/commands';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { allPages } from '../shared/all-pages.js';
import { BackendService } from '../shared/backend.service.js';
import { Operation } from '../shared/operation.decorator.js';

@Controller('api')
export class PromptsController {
  constructor(private readonly backend: BackendService) {}

  @Get('prompts')
  @AllowedFor('viewers')
  @Operation('prompts_list', 'Lists what waits on a person, oldest first.')
  list() {
    return allPages((page) => this.backend.projector.prompts(page));
  }

  @Get('prompts/:id')
  @AllowedFor('viewers')
  @Operation('prompts_show', 'One pending prompt, uncut and with its screen.')
  async show(@CurrentUser() { seesTerminals }: Caller, @Param() { id }: IdParams) {
    const view = await this.backend.projector.prompt({ id });
    const { runId, agentId, kind } = view;
    if (kind === 'credential' || !seesTerminals) return { ...view, screen: null };
    const { runnerId } = await this.backend.projector.whereabouts({ run: runId });
    const runner = this.backend.runner(runnerId);
    const screen = await runner.screen({ runId, agentId }).catch(logFailure(this.backend.log, 'Reading a screen'));
    return { ...view, screen: screen ?? null };
  }

  @Post('prompts/:id/answer')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('prompts_answer', 'Answers a prompt, at most once.')
  answer(
    @CurrentUser() { actor }: Caller,
    @Param() { id: promptId }: IdParams,
    @Body() { decision, text, reason }: AnswerBody,
  ) {
    if (decision !== undefined && text !== undefined) {
      throw new Refusal('request_invalid', 'An answer has a decision or a text, never both.');
    }
    const answer = decision ? { choice: decision } : { text: text ?? '' };
    return this.commandAbout(promptId, 'decision_stale', { type: 'Answer', actor, promptId, answer, words: reason });
  }

  @Post('deliveries/:id/resolve')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('prompts_resolve', 'Records what became of an uncertain write.')
  resolve(@CurrentUser() { actor }: Caller, @Param() { id: deliveryId }: IdParams, @Body() { as }: ResolveBody) {
    return this.commandAbout(deliveryId, 'delivery_unknown', { type: 'Resolve', actor, deliveryId, as });
  }

  /** Sends a command to the run of a prompt or delivery. If there is no such run, the refusal is about that id. */
  private async commandAbout(id: string, ifUnknown: RefusalCode, command: PlainCommand) {
    const runId = runOf(id);
    if (!runId) throw new Refusal(ifUnknown);
    return this.backend.command(runId, command).catch((error: unknown) => {
      throw Refusal.from(error)?.code === 'run_stale' ? new Refusal(ifUnknown) : error;
    });
  }
}
