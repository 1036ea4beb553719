import { hash } from 'node:crypto';
import { addressOf } from '#contracts/webhook-address';
import type { Clock, Entropy } from '#domain/clock';
import { CHOICES, type Choice } from '#domain/question';
import { Refusal } from '#domain/refusals';
import type { NoticeAnswers, NoticeGrant } from '#domain/webhooks/answers';
import type { Message, NoticePasses } from '#domain/webhooks/message';
import type { Webhook } from '#domain/webhooks/webhook';
import { parseJson } from '#platform/errors';
import type { Claims } from './claims.js';

/** A pass begins with the key of its notice's record, and the rest is its own secret. */
const KEY_CHARS = 12;
const SECRET_CHARS = 32;
const PASS = new RegExp(`^[a-z\\d]{${KEY_CHARS + SECRET_CHARS}}$`);

interface StoredPasses extends Omit<NoticeGrant, 'by'> {
  readonly version: 1;
  readonly hashes: NoticePasses;
}

const digest = (pass: string) => hash('sha256', pass);
const recordOf = (pass: string) => `passes-${pass.slice(0, KEY_CHARS)}`;
const spentMarkOf = (pass: string) => `${recordOf(pass)}-spent`;

/** The secrets with which notices answer prompts. They are stored as hashes beside the claims, which all projectors share. */
export class PassStore {
  constructor(
    private readonly claims: Claims,
    private readonly ports: { readonly clock: Clock; readonly entropy: Entropy },
  ) {}

  /** The link and each button get a pass of their own, so that a Deny button cannot be made to allow. */
  async issue(
    webhook: Webhook,
    { id, about, project }: Message,
    { byLink, byButton }: NoticeAnswers,
  ): Promise<NoticePasses> {
    const { clock, entropy } = this.ports;
    const key = entropy.token(KEY_CHARS);
    const passes: Partial<Record<Choice, string>> & { link: string } = { link: key + entropy.token(SECRET_CHARS) };
    const hashes = { link: digest(passes.link) } as typeof passes;
    for (const choice of webhook.format === 'ntfy' ? byButton : [])
      hashes[choice] = digest((passes[choice] = key + entropy.token(SECRET_CHARS)));
    const stored: StoredPasses = {
      version: 1,
      id,
      webhook: webhook.name,
      address: addressOf(webhook),
      promptId: about?.promptId ?? '',
      project,
      decisions: byLink,
      expiresAt: clock.now() + (webhook.answerWithinMs ?? 0),
      hashes,
    };
    await this.claims.claim(recordOf(key), JSON.stringify(stored));
    return passes;
  }

  async read(pass: string): Promise<NoticeGrant> {
    const text = PASS.test(pass) ? await this.claims.noteOf(recordOf(pass)) : undefined;
    const stored = parseJson(text ?? '') as StoredPasses | undefined;
    if (stored?.version !== 1 || stored.expiresAt <= this.ports.clock.now()) throw new Refusal('notice_stale');
    const { id, webhook, address, promptId, project, decisions, expiresAt, hashes } = stored;
    const button = CHOICES.find((choice) => hashes[choice] === digest(pass));
    const isKnown = button !== undefined || hashes.link === digest(pass);
    if (!isKnown || (await this.claims.noteOf(spentMarkOf(pass))) !== undefined) throw new Refusal('notice_stale');
    const grant = { id, webhook, address, promptId, project, expiresAt };
    return button ? { ...grant, by: 'button', decisions: [button] } : { ...grant, by: 'link', decisions };
  }

  async spend(pass: string): Promise<NoticeGrant> {
    const grant = await this.read(pass);
    if (await this.claims.claim(spentMarkOf(pass))) return grant;
    throw new Refusal('notice_stale');
  }
}
