import { hash } from 'node:crypto';
import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { AnswerBody, ResolveBody } from '#contracts/api/http';
import { runOf } from '#domain/ids';
import type { PromptView } from '#domain/projections/views/views';
import { Refusal, type RefusalCode } from '#domain/refusals';
import { logFailure } from '#platform/retry';
import { IdParams } from '#contracts/api/parameters';
import type { PlainCommand } from '#contracts/messages/commands';
import type { WholeRequest } from '#contracts/messages/runner';
import { AllowedFor, CurrentUser } from '../auth/auth.decorator.js';
import type { Caller } from '../auth/caller.js';
import { allPages } from '../shared/all-pages.js';
import { BackendService } from '../shared/backend.service.js';
import { Operation } from '../shared/operation.decorator.js';
import { rememberRightOf, scopesWithin } from '#domain/policy/remembered-rule';
import { GatewayConfig } from '../shared/gateway-config.js';

const RECEIPT_CHARS = 8;
/** Of these, the runner knows more than the journal ever keeps. */
const DETAILED_KINDS: readonly PromptView['kind'][] = ['edit', 'write', 'mcp', 'credential'];

@Controller('api')
export class PromptsController {
  constructor(
    private readonly backend: BackendService,
    private readonly config: GatewayConfig,
  ) {}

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
    if (!seesTerminals) return { ...view, screen: null };
    const request = view.cut || DETAILED_KINDS.includes(kind) ? await this.requestOf(view) : undefined;
    if (kind === 'credential') return { ...view, asks: request?.asks, screen: null };
    const { runnerId } = await this.backend.projector.whereabouts({ run: runId });
    const runner = this.backend.runner(runnerId);
    const screen = await runner.screen({ runId, agentId }).catch(logFailure(this.backend.log, 'Reading a screen'));
    return { ...view, ...(view.cut && uncut(id, request)), changes: request?.changes, screen: screen ?? null };
  }

  @Post('prompts/:id/answer')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('prompts_answer', 'Answers a prompt, at most once.')
  async answer(
    @CurrentUser() { actor }: Caller,
    @Param() { id: promptId }: IdParams,
    @Body() { decision, text, options, enter, reason, receipt, remember }: AnswerBody,
  ) {
    if ([decision, text, options, enter].filter((given) => given !== undefined).length > 1) {
      throw new Refusal('request_invalid', 'An answer has only one of a decision, a text, options, and Enter.');
    }
    if (remember && decision !== 'allow') throw new Refusal('request_invalid', 'Only an allow can be remembered.');
    if (remember && !scopesWithin(rememberRightOf(actor, this.config.atStart.gateway)).includes(remember))
      throw new Refusal('remember_forbidden');
    const answer = decision ? { choice: decision } : options ? { options } : { text: text ?? '' };
    const isReceiptChecked = receipt !== undefined && decision !== 'deny';
    const view = isReceiptChecked && (await this.backend.projector.prompt({ id: promptId }));
    const whole = view && view.cut && uncut(promptId, await this.requestOf(view));
    const shown = whole && whole.receipt === receipt && { wasShownWhole: true };
    const command = {
      type: 'Answer',
      actor,
      promptId,
      answer,
      words: reason,
      ...(enter && { isEnter: true }),
      ...(remember && { remember }),
      ...shown,
    } as const;
    return this.commandAbout(promptId, 'decision_stale', command);
  }

  @Post('deliveries/:id/resolve')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('prompts_resolve', 'Records what became of an uncertain write.')
  resolve(@CurrentUser() { actor }: Caller, @Param() { id: deliveryId }: IdParams, @Body() { as }: ResolveBody) {
    return this.commandAbout(deliveryId, 'delivery_unknown', { type: 'Resolve', actor, deliveryId, as });
  }

  private async requestOf({ id: promptId, runId, agentId }: PromptView) {
    const { runnerId } = await this.backend.projector.whereabouts({ run: runId });
    const asked = this.backend.runner(runnerId).request({ runId, agentId, promptId });
    return (await asked.catch(logFailure(this.backend.log, 'Reading a request'))) ?? undefined;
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

/** All of a request that the journal has cut, which only its runner still has. */
function uncut(promptId: string, whole: WholeRequest | undefined) {
  if (!whole) return undefined;
  const { subject, toolCall } = whole;
  const receipt = hash('sha256', JSON.stringify([promptId, subject, toolCall])).slice(0, RECEIPT_CHARS);
  return { subject, toolCall, cut: false, receipt };
}
