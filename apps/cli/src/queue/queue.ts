import type { Me } from '#contracts/api/access';
import type { AnswerBody, PromptInFull } from '#contracts/api/http';
import type { PromptView } from '#domain/projections/views/views';
import type { Receipt } from '#contracts/messages/supervisor';

/** The routes that a queue calls, at the server that has the prompt. */
export interface PromptServer {
  get(path: '/api/prompts/{id}', input: { id: string }): Promise<PromptInFull>;
  post(path: '/api/prompts/{id}/answer', input: { id: string; body: AnswerBody; waits: false }): Promise<Receipt>;
}

export interface WaitingPrompt {
  readonly prompt: PromptView;
  readonly gateway: PromptServer;
  readonly me: Me;
}

export interface Queue {
  /** Oldest first. */
  readonly waiting: readonly WaitingPrompt[];
  /** What keeps prompts from being seen or answered. */
  readonly problems: readonly string[];
  /** False while some server's prompts are not known. */
  readonly isComplete: boolean;
  readonly servers: number;
}
