import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { outputsOf } from '#config/outputs';
import { NoticeAnswerBody, NoticeBody } from '#contracts/api/http';
import { type NoticePassesApi, noticePassesService } from '#contracts/messages/notice-passes';
import { addressOf } from '#contracts/webhook-address';
import { runOf } from '#domain/ids';
import { Refusal } from '#domain/refusals';
import { actorBehind, type NoticeGrant } from '#domain/webhooks/answers';
import { RpcClient } from '#messaging/rpc/rpc-client';
import { Public, ReadsSmallBody } from '../auth/auth.decorator.js';
import { BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { Operation } from '../shared/operation.decorator.js';

/** Both routes take only POST, so nothing that fetches or previews a link can answer or spend it. */
@Controller('api/notice')
export class NoticesController {
  private readonly passes: NoticePassesApi;

  constructor(
    rpc: RpcClient,
    private readonly backend: BackendService,
    private readonly config: GatewayConfig,
  ) {
    this.passes = rpc.to(noticePassesService);
  }

  @Post('prompt')
  @HttpCode(200)
  @Public()
  @ReadsSmallBody()
  @Operation('prompts_showByNotice', "The prompt that a notice's link is for. It does not spend the pass.")
  show(@Body() { pass }: NoticeBody) {
    return inStandardWords(async () => {
      const { by, promptId, project, decisions, webhook, expiresAt } = await this.grantOf(pass);
      if (by !== 'link') throw new Refusal('notice_stale');
      const prompt = await this.backend.projector.prompt({ id: promptId });
      const offered = decisions.filter((choice) => prompt.decisions.includes(choice));
      return {
        prompt,
        project: project ?? null,
        decisions: offered,
        webhook,
        expiresAt: new Date(expiresAt).toISOString(),
      };
    });
  }

  @Post('answer')
  @HttpCode(200)
  @Public()
  @ReadsSmallBody()
  @Operation(
    'prompts_answerByNotice',
    "Answers the prompt of a notice's link or button, and spends all that notice's passes.",
  )
  answer(@Body() { pass, decision }: NoticeAnswerBody) {
    return inStandardWords(async () => {
      const grant = await this.grantOf(pass);
      if (!grant.decisions.includes(decision)) throw new Refusal('unsupported_decision');
      await this.passes.spendPass({ pass });
      const { promptId } = grant;
      const command = { type: 'Answer', actor: actorBehind(grant), promptId, answer: { choice: decision } } as const;
      return this.backend.command(runOf(promptId) ?? '', command);
    });
  }

  /** The projector's word is not enough: this gateway's own config must let that webhook answer, and still do so. */
  private async grantOf(pass: string): Promise<NoticeGrant> {
    const grant = await this.passes.readPass({ pass });
    const { webhooks } = outputsOf(this.config.current());
    if (webhooks.some((each) => each.answerWithinMs !== undefined && addressOf(each) === grant.address)) return grant;
    throw new Refusal('notice_stale');
  }
}

/** A refusal's own message may quote the server's paths or its config, which a notice's reader must not learn. */
function inStandardWords<Reply>(work: () => Promise<Reply>): Promise<Reply> {
  return work().catch((error: unknown) => {
    const code = Refusal.from(error)?.code;
    throw code ? new Refusal(code === 'run_stale' ? 'decision_stale' : code) : error;
  });
}
