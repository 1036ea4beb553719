import type { Question } from '#domain/question';
import { hasHiddenCharacters, couldShow, sameKind, shows, type Match, type AgentRequest } from './agent-request.js';

/** A dialog follows its request within moments, so a request that has waited this long without one is released. */
const UNCLAIMED_MS = 5_000;
/** How long after announcing a request an agent may replace the dialog on screen with that request's. */
const OVERTAKE_MS = 750;
const OPEN_MAX = 64;

/** The requests that an agent's channel holds open, oldest first. */
export class OpenRequests {
  /** Each open request, with the last time at which its dialog could still have been waiting to be shown. */
  private readonly wantedAt = new Map<AgentRequest, number>();
  private readonly cameAt = new WeakMap<AgentRequest, number>();

  get isEmpty(): boolean {
    return this.wantedAt.size === 0;
  }

  add(request: AgentRequest, now: number): void {
    this.cameAt.set(request, now);
    if (this.wantedAt.size >= OPEN_MAX) request.release();
    else this.wantedAt.set(request, now);
  }

  has(request: AgentRequest): boolean {
    return this.wantedAt.has(request);
  }

  remove(request: AgentRequest): void {
    this.wantedAt.delete(request);
  }

  release(request: AgentRequest): void {
    if (this.wantedAt.delete(request)) request.release();
  }

  releaseAll(): void {
    for (const request of this.wantedAt.keys()) this.release(request);
  }

  /** Releases requests whose dialog never came. While any dialog is up, the others may be queued behind it. */
  expire(now: number, dialogIsUp: boolean): void {
    for (const [request, at] of this.wantedAt) {
      if (dialogIsUp || request.beforeDialog) this.wantedAt.set(request, now);
      else if (now - at >= UNCLAIMED_MS) this.release(request);
    }
  }

  /**
   * Until when a key meant for one request's dialog might reach another's. Gemini CLI, for one, shows the first dialog
   * of a batch that is ready, and replaces it when an earlier one is. It calls back before that, so the request is
   * known here.
   */
  mayOvertakeUntil(shown: AgentRequest | undefined): number {
    const others = [...this.wantedAt.keys()].filter((request) => request !== shown && !request.reply);
    return shown?.reply ? 0 : Math.max(0, ...others.map((request) => (this.cameAt.get(request) ?? 0) + OVERTAKE_MS));
  }

  beforeDialog(): AgentRequest | undefined {
    return [...this.wantedAt.keys()].find((request) => request.beforeDialog);
  }

  /** The request that the screen shows, or else the oldest that is at least of its kind. */
  match(screen: Question): Match {
    const alike = [...this.wantedAt.keys()].filter((it) => !it.beforeDialog && sameKind(screen, it.question));
    const shown = alike.find((request) => shows(screen, request));
    if (shown?.reply) return { request: shown, disputed: false };
    const possible = alike.filter(({ question }) => couldShow(screen, question) || hasHiddenCharacters(question));
    const request = shown ?? possible[0] ?? alike[0];
    // A key answers whichever request is real, so a forged one that matches the screen must not be preferred.
    if (!request?.reply && new Set(possible.map(({ question }) => question.subject)).size > 1) {
      return { request: undefined, disputed: true };
    }
    return { request, disputed: request !== undefined && !shown };
  }
}
