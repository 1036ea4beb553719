import type {
  ClientContext,
  PermissionOptionKind,
  PromptRequest,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionNotification,
  StopReason,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { displayLine } from '#domain/redaction/display';
import { describeError } from '#platform/errors';
import type { Ruling } from '../messages.js';
import type { RunnerLink } from './runner-link.js';
import { explain, type Session } from './session.js';
import type { Terminal } from './terminal.js';

/** The policy answers sooner than this, so a request that still waits is one for a person. */
const HINT_AFTER_MS = 1000;
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

const STOPPED: Readonly<Record<Exclude<StopReason, 'end_turn'>, string>> = {
  cancelled: 'The turn was cancelled.',
  refusal: 'The model refused to go on.',
  max_tokens: 'The turn ended at its limit of tokens. Send a message to go on.',
  max_turn_requests: 'The turn ended at its limit of requests. Send a message to go on.',
};

/** Sends the user's messages one turn at a time, prints what the agent does, and has Belay answer its requests. */
export class Conversation {
  private open: { readonly agent: ClientContext; readonly session: Session } | undefined;
  private readonly messages: string[] = [];
  /** A rejection has no field for its reason, so that goes with the next prompt. */
  private readonly notices: string[] = [];
  private readonly requests = new Set<AbortController>();
  /** The title of each call that has not ended, and whether it is in the transcript. */
  private readonly calls = new Map<string, { title: string; isShown: boolean }>();
  private turn: { isCancelled: boolean } | undefined;
  private hasPrompted = false;
  private hasEnded = false;
  /** The session's cost, and how much of it the runner has been told. */
  private readonly costUsd = { total: 0, told: 0 };
  private lastMessage = { id: '' as string | undefined, text: '' };

  constructor(
    private readonly terminal: Terminal,
    private readonly runner: RunnerLink,
  ) {}

  begin(agent: ClientContext, session: Session): void {
    this.open = { agent, session };
    void this.work();
  }

  send(message: string): void {
    this.messages.push(message);
    if (!this.turn) void this.work();
  }

  /** False if no turn is under way. */
  cancel(): boolean {
    if (!this.turn || !this.open) return false;
    this.turn.isCancelled = true;
    const { agent, session } = this.open;
    agent.notify('session/cancel', { sessionId: session.sessionId }).catch(() => undefined);
    this.withdrawRequests();
    return true;
  }

  /** Cancels the turn, and begins no other. */
  end(): void {
    this.cancel();
    [this.open, this.hasEnded] = [undefined, true];
  }

  updated({ update }: SessionNotification): void {
    this.terminal.showLife();
    if (update.sessionUpdate === 'current_mode_update')
      this.open?.session.keepAsking(update.currentModeId).catch((error: unknown) => {
        this.terminal.print(`! ${describeError(error)}`);
        this.cancel();
      });
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD')
      this.costUsd.total = update.cost.amount;
    // What comes before the first prompt is the replay of an earlier conversation.
    if (!this.hasPrompted) return;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      const id = update.messageId ?? '';
      if (id !== this.lastMessage.id) {
        this.terminal.flush();
        this.lastMessage = { id, text: '' };
      }
      this.lastMessage.text += update.content.text;
      this.terminal.stream(update.content.text);
    }
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      const isNew = update.sessionUpdate === 'tool_call';
      if (isNew) this.lastMessage.id = undefined;
      if (isNew || this.calls.has(update.toolCallId)) this.showCall(update);
      void this.runner.tell({ type: 'call', agent: this.open?.session.agentName ?? '', isNew, call: update });
    }
  }

  /** Only an option that holds once is ever chosen, since the agent would not ask again after any other. */
  async requested(
    { toolCall, options }: RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    if (this.turn?.isCancelled) return CANCELLED;
    const option = (kind: PermissionOptionKind) => options.find((each) => each.kind === kind);
    const title = this.showCall({ ...toolCall, status: 'in_progress' });
    const { choice, notice } = await this.ruling(toolCall, option('allow_once') !== undefined, title, signal);
    const chosen = choice && option(choice === 'allow' ? 'allow_once' : 'reject_once');
    if (choice !== 'allow') this.calls.delete(toolCall.toolCallId);
    if (notice) this.notices.push(notice);
    this.terminal.print(`  ${choice === 'allow' ? 'Allowed' : choice ? 'Denied' : 'Withdrawn'}: ${title}`);
    return chosen ? { outcome: { outcome: 'selected', optionId: chosen.optionId } } : CANCELLED;
  }

  private async ruling(call: ToolCallUpdate, mayAllow: boolean, title: string, ofAgent: AbortSignal): Promise<Ruling> {
    const request = new AbortController();
    ofAgent.addEventListener('abort', () => request.abort());
    this.requests.add(request);
    const hint = () => this.terminal.print(`? Waiting for an answer in "belay prompts" or the web app: ${title}`);
    const timer = setTimeout(hint, HINT_AFTER_MS);
    try {
      const agent = this.open?.session.agentName ?? '';
      const ruling = await this.runner.ask({ type: 'request', agent, mayAllow, call }, request.signal);
      return request.signal.aborted ? {} : ruling;
    } catch {
      if (request.signal.aborted) return {};
      this.terminal.print('! Belay could not judge this request, so it is rejected.');
      return { choice: 'deny' };
    } finally {
      clearTimeout(timer);
      this.requests.delete(request);
    }
  }

  private showCall({ toolCallId: id, title, status }: ToolCallUpdate): string {
    const call = this.calls.get(id) ?? { title: 'A tool', isShown: false };
    if (title && !call.isShown) call.title = displayLine(title, Infinity);
    if (!call.isShown && status && status !== 'pending') {
      call.isShown = true;
      this.terminal.print(`* ${call.title}`);
    }
    if (status === 'failed') this.terminal.print(`  Failed: ${call.title}`);
    if (status === 'failed' || status === 'completed') this.calls.delete(id);
    else this.calls.set(id, call);
    return call.title;
  }

  private withdrawRequests(): void {
    for (const request of this.requests) request.abort();
  }

  private async work(): Promise<void> {
    while (this.open && this.messages.length > 0) {
      const turn = { isCancelled: false };
      this.turn = turn;
      this.terminal.show('working');
      await this.runner.tell({ type: 'turn_started' });
      let stop = await this.prompt(this.messages.splice(0, 1), turn);
      while (stop !== undefined && this.notices.length > 0 && !turn.isCancelled) stop = await this.prompt([], turn);
      if (stop !== undefined && stop !== 'end_turn') this.terminal.print(`! ${STOPPED[stop]}`);
      const isFinished = stop === 'end_turn' && !turn.isCancelled;
      await this.runner.tell({ type: 'turn_ended', isFinished, message: this.lastMessage.text });
    }
    this.turn = undefined;
    if (this.open) this.terminal.show('idle');
  }

  /** Undefined if the turn failed. */
  private async prompt(messages: string[], turn: { isCancelled: boolean }): Promise<StopReason | undefined> {
    if (!this.open || turn.isCancelled) return 'cancelled';
    const { agent, session } = this.open;
    const notices = this.notices.splice(0);
    for (const notice of notices) this.terminal.print(`> ${notice}`);
    const params: PromptRequest = {
      sessionId: session.sessionId,
      prompt: [{ type: 'text', text: [...notices, ...messages].join('\n\n') }],
    };
    [this.hasPrompted, this.lastMessage] = [true, { id: undefined, text: '' }];
    try {
      const reply = await agent.request('session/prompt', params);
      const costUsd = this.costUsd.total - this.costUsd.told;
      this.costUsd.told = this.costUsd.total;
      void this.runner.tell({ type: 'usage', agent: session.agentName, model: session.model, reply, costUsd });
      const { stopReason } = reply;
      if (stopReason !== 'end_turn') this.withdrawRequests();
      if (stopReason === 'end_turn' || stopReason in STOPPED) return stopReason;
      throw new Error('The agent gave no known reason for its end');
    } catch (error) {
      this.withdrawRequests();
      if (!this.hasEnded) this.terminal.print(`! ${explain(error, 'The turn failed', 'Send a message to try again.')}`);
      return undefined;
    } finally {
      this.terminal.flush();
    }
  }
}
