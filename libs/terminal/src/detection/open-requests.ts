import type { Question } from '#domain/question';
import { hasHiddenCharacters, couldShow, sameKind, shows, type Match, type AgentRequest } from './agent-request.js';

/** A dialog follows its request within moments, so one that has waited this long with none on screen is over. */
const UNCLAIMED_MS = 5_000;
/** How long after telling of a request an agent may put its dialog in the place of the one that is up. */
const OVERTAKE_MS = 750;
const OPEN_MAX = 64;

/** The requests that an agent's channel holds open, oldest first. */
export class OpenRequests {
  /** When each was last known to be wanted. */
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

  /** Queued requests wait for as long as a dialog is up. */
  expire(now: number, dialogIsUp: boolean): void {
    for (const [request, at] of this.wantedAt) {
      if (dialogIsUp || request.beforeDialog) this.wantedAt.set(request, now);
      else if (now - at >= UNCLAIMED_MS) this.release(request);
    }
  }

  /**
   * Until when a key that is meant for one request's dialog might reach another's. Gemini CLI shows the first of a batch
   * that is ready, and replaces it when an earlier one becomes so. It waits for its hook first, so we always know.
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
    // A key cannot pick its request, so one that is forged must not hide the true one.
    if (!request?.reply && new Set(possible.map(({ question }) => question.subject)).size > 1) {
      return { request: undefined, disputed: true };
    }
    return { request, disputed: request !== undefined && !shown };
  }
}
