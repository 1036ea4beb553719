import type { Question } from '#domain/question';
import { sameKind, shows, type Request } from './request.js';

/** A dialog follows its request within moments, so one that has waited this long with none on screen is over. */
const UNCLAIMED_MS = 5_000;
const OPEN_MAX = 64;

/** The requests that an agent's channel holds open, oldest first. */
export class OpenRequests {
  /** When each was last known to be wanted. */
  private readonly wantedAt = new Map<Request, number>();

  get isEmpty(): boolean {
    return this.wantedAt.size === 0;
  }

  add(request: Request, now: number): void {
    if (this.wantedAt.size >= OPEN_MAX) request.release();
    else this.wantedAt.set(request, now);
  }

  has(request: Request): boolean {
    return this.wantedAt.has(request);
  }

  remove(request: Request): void {
    this.wantedAt.delete(request);
  }

  release(request: Request): void {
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

  beforeDialog(): Request | undefined {
    return [...this.wantedAt.keys()].find((request) => request.beforeDialog);
  }

  /** The request that the screen shows. Where none can be replied to, two that differ leave it unknown which is meant. */
  shownBy(screen: Question): Request | undefined {
    const shown = this.forDialogs().filter(({ question }) => shows(screen, question));
    const [first] = shown;
    const ambiguous = shown.some(({ question }) => question.subject !== first?.question.subject);
    return ambiguous && !first?.reply ? undefined : first;
  }

  /** The only request that could be this dialog's, although the screen shows something else. */
  onlyOneLike(screen: Question): Request | undefined {
    const alike = this.forDialogs().filter(({ question }) => sameKind(screen, question));
    return alike.length === 1 ? alike[0] : undefined;
  }

  private forDialogs(): Request[] {
    return [...this.wantedAt.keys()].filter((request) => !request.beforeDialog);
  }
}
