import type { PromptKind, Question } from '#domain/question';
import type { ScreenDialog } from '../reading/adapter.js';
import { haveSameOptions } from '../reading/menu-shape.js';
import { mergeQuestion, type AgentRequest } from './agent-request.js';
import { OpenRequests } from './open-requests.js';

/** A repaint can leave the screen without its dialog for this long. */
const BLINK_MS = 250;
/** After a resize, and when they first draw a long subject, some agents take their time over the layout. */
const RELAYOUT_MS = 2_000;
/** How long a dialog waits for its request. */
const JOIN_MS = 1_000;
/** The same wait where only a request makes a command exact. A callback is a new process, and can be slow. */
const CONFIRMATION_MS = 2_500;
/** A program does not read while it handles a key, which on a busy machine can take this long. */
const KEY_MS = 1_000;
/** How many characters at one end of a subject must match for it to count as the same subject, laid out anew. */
const SHARED_ENDS = 16;

/** What an agent's structured channel provides in one launch. */
export interface ChannelCapabilities {
  /** The kinds of dialog for which a request will come. */
  readonly kinds: readonly PromptKind[];
  /** The agent leaves control characters out of its dialogs, so a command is exact only if a request confirms it. */
  readonly confirmsCommands: boolean;
}

/**
 * One occurrence of a question, from the dialog on the screen, the agent's request, or both. It never changes: what is
 * learnt later opens a new one. Each is a new object, so identity tells two with the same words apart.
 */
export interface DetectedPrompt {
  readonly question: Question;
  /** The name of the adapter's rule that read it. */
  readonly rule: string;
  readonly request: AgentRequest | undefined;
  /** How long after it was detected the agent may still drop a key. */
  readonly guardMs: number;
}

export interface PromptListener {
  opened(prompt: DetectedPrompt): void;
  closed(prompt: DetectedPrompt): void;
}

interface Tracked {
  readonly prompt: DetectedPrompt;
  readonly openedAt: number;
  /** The dialog as it was last read. Undefined for a request that has none. */
  dialog: ScreenDialog | undefined;
  /** Keys or a reply were sent, so if the dialog disappears it was answered and is not merely being repainted. */
  touched: boolean;
  missingSince: number | undefined;
  /** What the last keys did to its menu. After a move the list may have scrolled, and is still the same menu. */
  menuKeys?: 'moved' | 'confirmed';
}

/** Decides, from one reading of the screen after another, when a prompt opens and when it closes. */
export class PromptTracker {
  readonly requests = new OpenRequests();
  private open: Tracked | undefined;
  private candidate: { readonly dialog: ScreenDialog; readonly since: number } | undefined;
  private resizedAt = -Infinity;

  constructor(
    private readonly listener: PromptListener,
    private readonly channel: ChannelCapabilities | undefined,
    private readonly keyGuardMs: number,
  ) {}

  get current(): Readonly<Tracked> | undefined {
    return this.open;
  }

  /** Takes one reading. If a prompt may be about to open or close, returns the time at which to read again. */
  update(dialog: ScreenDialog | undefined, now: number, takingKeys = false): number | undefined {
    this.requests.expire(now, dialog !== undefined);
    const closesAt = this.open && this.keepOrClose(this.open, dialog, now, takingKeys);
    if (this.open && closesAt === undefined) {
      this.candidate = undefined;
      const steadyAt = this.open.touched ? 0 : this.requests.mayOvertakeUntil(this.open.prompt.request);
      return now < steadyAt ? steadyAt : undefined;
    }
    const opensAt = this.openWhenSteady(dialog?.typedAt ? undefined : dialog, now);
    if (!this.open || closesAt === undefined || this.open.missingSince === undefined) return opensAt;
    return Math.min(closesAt, opensAt ?? Infinity);
  }

  /** Keys were typed at the dialog, so its request is released with no decision. */
  typed(): void {
    if (!this.open?.dialog) return;
    this.open.touched = true;
    if (this.open.prompt.request) this.requests.release(this.open.prompt.request);
  }

  /** `confirms` says that these keys hand in the menu's answer. */
  operatedMenu(confirms: boolean): void {
    if (this.open?.dialog?.menu) this.open.menuKeys = confirms ? 'confirmed' : 'moved';
  }

  /** A prompt library draws nothing unasked, so what follows a confirmation is another prompt, even if it looks the same. */
  closeConfirmedMenu(): void {
    if (this.open?.menuKeys === 'confirmed') this.close();
  }

  replied(request: AgentRequest): void {
    if (this.open?.prompt.request === request) this.open.touched = true;
    this.requests.remove(request);
  }

  resized(now: number): void {
    this.resizedAt = now;
  }

  /** Stops waiting, on the safe side: closes a prompt that may be gone, and opens one that may be there. */
  settleNow(now: number): void {
    if (this.open?.missingSince !== undefined) this.close();
    if (this.candidate) this.startDialog(this.candidate.dialog, now);
  }

  close(): void {
    const prompt = this.open?.prompt;
    this.open = undefined;
    if (prompt) this.listener.closed(prompt);
  }

  /** Keeps or closes the open prompt. While its dialog is missing but may come back, returns when it will be closed. */
  private keepOrClose(
    open: Tracked,
    dialog: ScreenDialog | undefined,
    now: number,
    takingKeys: boolean,
  ): number | undefined {
    const { request } = open.prompt;
    if (!open.dialog) {
      if (!request || !this.requests.has(request)) this.close();
      return undefined;
    }
    const relayout = now - this.resizedAt < RELAYOUT_MS;
    const young = !open.dialog.question.exact && !dialog?.question.exact && now - open.openedAt < RELAYOUT_MS;
    if (dialog && isSameDialog(open, dialog, (relayout || young) && !open.touched)) {
      open.dialog = dialog;
      open.missingSince = undefined;
      if (this.isOutdated(open, dialog)) this.close();
      return undefined;
    }
    open.missingSince ??= now;
    const untouchedMs = relayout ? RELAYOUT_MS : BLINK_MS;
    const touchedMs = takingKeys && !dialog ? KEY_MS : 0;
    const closesAt = open.missingSince + (open.touched ? touchedMs : untouchedMs);
    if (now < closesAt) return closesAt;
    this.dismiss();
    return undefined;
  }

  /** The dialog is the same, but what is known about it or how it can be answered is not. */
  private isOutdated({ prompt, touched }: Tracked, dialog: ScreenDialog): boolean {
    const { question, request } = prompt;
    const match = this.requests.match(dialog.question);
    const shown = match.disputed ? undefined : match.request;
    if (request?.reply) {
      // A second request behind the same dialog is a second prompt, and a reply to it cannot act on the first.
      if (!this.requests.has(request)) return !touched || shown?.reply !== undefined;
      return question.screenDisagrees && shown !== undefined && shown !== request;
    }
    if (!touched && (question.exact ? match.disputed : !request && shown !== undefined)) return true;
    return dialog.question.choices.some((choice) => !question.choices.includes(choice)) && !dialog.typedAt;
  }

  /** Opens a prompt once its dialog is steady and its request has had time to come. Until then, returns when. */
  private openWhenSteady(dialog: ScreenDialog | undefined, now: number): number | undefined {
    const early = this.open ? undefined : this.requests.beforeDialog();
    if (!dialog) {
      this.candidate = undefined;
      if (early) this.start({ question: early.question, rule: 'request', request: early }, undefined, now);
      return undefined;
    }
    const previous = this.candidate;
    const since = previous && looksAlike(previous.dialog, dialog) ? previous.since : now;
    this.candidate = { dialog, since };
    const { request, disputed } = this.requests.match(dialog.question);
    const awaitsRequest = (!request || disputed) && this.channel?.kinds.includes(dialog.question.kind);
    const joinMs = !request && this.channel?.confirmsCommands ? CONFIRMATION_MS : JOIN_MS;
    // What is on screen just after a resize may be the old frame, torn by the terminal's own reflow.
    const torn = this.open && now - this.resizedAt < RELAYOUT_MS ? this.resizedAt + RELAYOUT_MS : 0;
    const opensAt = Math.max(
      since + dialog.steadyMs,
      since + (awaitsRequest ? joinMs : 0),
      torn,
      this.requests.mayOvertakeUntil(request),
    );
    if (now < opensAt) return opensAt;
    this.dismiss();
    this.startDialog(dialog, now);
    return undefined;
  }

  /** Closes the prompt and releases its request, since an agent does not always end a request whose dialog is gone. */
  private dismiss(): void {
    const request = this.open?.prompt.request;
    if (request) this.requests.release(request);
    this.close();
  }

  private startDialog(dialog: ScreenDialog, now: number): void {
    const match = this.requests.match(dialog.question);
    const unconfirmed = !match.request && dialog.question.kind === 'command' && this.channel?.confirmsCommands;
    const question = unconfirmed ? { ...dialog.question, exact: false } : mergeQuestion(dialog.question, match);
    this.start({ question, rule: dialog.rule, request: match.request }, dialog, now);
  }

  private start(found: Omit<DetectedPrompt, 'guardMs'>, dialog: ScreenDialog | undefined, now: number): void {
    const prompt = { ...found, guardMs: found.request?.reply ? 0 : this.keyGuardMs };
    this.candidate = undefined;
    this.open = { prompt, openedAt: now, dialog, touched: false, missingSince: undefined };
    this.listener.opened(prompt);
  }
}

function looksAlike(one: ScreenDialog, other: ScreenDialog): boolean {
  return one.identity === other.identity && one.question.kind === other.question.kind;
}

function isSameDialog({ prompt, dialog: before, menuKeys }: Tracked, dialog: ScreenDialog, relayout: boolean): boolean {
  if (before?.question.kind !== dialog.question.kind) return false;
  if (menuKeys !== 'moved' && !relayout && !haveSameOptions(before.menu, dialog.menu)) return false;
  const byKey = !prompt.request?.reply;
  if (!relayout) {
    // A longer command can start with the row that was exact, so the same words without exactness are another dialog.
    const provesLess = before.question.exact && !dialog.question.exact && !dialog.typedAt;
    return before.identity === dialog.identity && !(byKey && provesLess);
  }
  const [old, fresh] = [wordsOf(before), wordsOf(dialog)];
  if (before.question.exact && dialog.question.exact) return before.question.subject === dialog.question.subject;
  if (byKey && prompt.question.exact) return old === fresh;
  // A new width cuts a long subject elsewhere, and some agents drop characters as they wrap.
  const ends = Math.min(SHARED_ENDS, old.length, fresh.length);
  return old.includes(fresh.slice(0, ends)) || old.includes(fresh.slice(-ends)) || fresh.includes(old.slice(-ends));
}

function wordsOf({ question }: ScreenDialog): string {
  return (question.subject ?? question.summary).replace(/\s+/g, '');
}
