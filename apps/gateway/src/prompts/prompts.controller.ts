import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { AnswerBody, type PromptInFull, ResolveBody } from '#contracts/api/http';
import { runOf } from '#domain/ids';
import { Refusal, type RefusalCode } from '#domain/refusals';
import type { PlainCommand, Receipt } from '#contracts/messages/supervisor';
import type { PromptView } from '#domain/projections/views/views';
import { CurrentUser, AllowedFor } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/auth.service.js';
import { allPages } from '../shared/all-pages.js';
import { BackendService } from '../shared/backend.service.js';

@Controller('api')
export class PromptsController {
  constructor(private readonly backend: BackendService) {}

  /** Lists what waits on a person, oldest first. */
  @Get('prompts')
  @AllowedFor('viewers')
  list(): Promise<PromptView[]> {
    return allPages((page) => this.backend.projector.prompts(page));
  }

  /** One pending prompt, uncut and with its screen. */
  @Get('prompts/:id')
  @AllowedFor('viewers')
  async show(@CurrentUser() { seesTerminals }: Caller, @Param('id') id: string): Promise<PromptInFull> {
    const view = await this.backend.projector.prompt({ id });
    const { runId, agentId, kind } = view;
    if (kind === 'credential' || !seesTerminals) return { ...view, screen: null };
    const { runnerId } = await this.backend.projector.whereabouts({ run: runId });
    return {
      ...view,
      screen: await this.backend
        .runner(runnerId)
        .screen({ runId, agentId })
        .catch(() => null),
    };
  }

  /** Answers a prompt, at most once. */
  @Post('prompts/:id/answer')
  @HttpCode(200)
  @AllowedFor('operators')
  answer(
    @CurrentUser() { actor }: Caller,
    @Param('id') promptId: string,
    @Body() { decision, text }: AnswerBody,
  ): Promise<Receipt> {
    if (decision !== undefined && text !== undefined) {
      throw new Refusal('request_invalid', 'An answer has a decision or a text, never both.');
    }
    const answer = decision ? { choice: decision } : { text: text ?? '' };
    return this.commandAbout(promptId, 'decision_stale', { type: 'Answer', actor, promptId, answer });
  }

  /** Records what became of an uncertain write. */
  @Post('deliveries/:id/resolve')
  @HttpCode(200)
  @AllowedFor('operators')
  resolve(
    @CurrentUser() { actor }: Caller,
    @Param('id') deliveryId: string,
    @Body() { as }: ResolveBody,
  ): Promise<Receipt> {
    return this.commandAbout(deliveryId, 'delivery_unknown', { type: 'Resolve', actor, deliveryId, as });
  }

  /** The caller named no run, so a run that does not exist is reported as the thing that they did name. */
  private async commandAbout(id: string, unknown: RefusalCode, command: PlainCommand) {
    const runId = runOf(id);
    if (!runId) throw new Refusal(unknown);
    return this.backend.command(runId, command).catch((error: unknown) => {
      throw Refusal.from(error)?.code === 'run_stale' ? new Refusal(unknown) : error;
    });
  }
}
