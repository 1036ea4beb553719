import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { AnswerBody, type PromptInFull, ResolveBody } from '#contracts/http';
import type { Actor } from '#domain/actor';
import { runOf } from '#domain/ids';
import { Refusal, type RefusalCode } from '#domain/refusals';
import type { PlainCommand } from '#contracts/services/supervisor';
import { allPages, Asker } from './http-edge.js';
import { Services } from './services.js';

@Controller('api')
export class PromptsController {
  constructor(private readonly services: Services) {}

  @Get('prompts')
  list() {
    return allPages((page) => this.services.projector.prompts(page));
  }

  @Get('prompts/:id')
  async show(@Param('id') id: string): Promise<PromptInFull> {
    const view = await this.services.projector.prompt({ id });
    const { runId, agentId, kind } = view;
    const screen =
      kind === 'credential' ? null : await this.services.runner.screen({ runId, agentId }).catch(() => null);
    return { ...view, screen };
  }

  @Post('prompts/:id/answer')
  @HttpCode(200)
  answer(@Asker() actor: Actor, @Param('id') promptId: string, @Body() { decision, text }: AnswerBody) {
    if (decision !== undefined && text !== undefined) {
      throw new Refusal('request_invalid', 'An answer has a decision or a text, never both.');
    }
    const answer = decision ? { choice: decision } : { text: text ?? '' };
    return this.commandAbout(promptId, 'decision_stale', { type: 'Answer', actor, promptId, answer });
  }

  @Post('deliveries/:id/resolve')
  @HttpCode(200)
  resolve(@Asker() actor: Actor, @Param('id') deliveryId: string, @Body() { as }: ResolveBody) {
    return this.commandAbout(deliveryId, 'delivery_unknown', { type: 'Resolve', actor, deliveryId, as });
  }

  /** The caller named no run, so a run that does not exist is reported as the thing that they did name. */
  private async commandAbout(id: string, unknown: RefusalCode, command: PlainCommand) {
    const runId = runOf(id);
    if (!runId) throw new Refusal(unknown);
    return this.services.command(runId, command).catch((error: unknown) => {
      throw Refusal.from(error)?.code === 'run_stale' ? new Refusal(unknown) : error;
    });
  }
}
