import type { Choice, Question } from '#domain/question';

/** How much of a write went out. Never a count, which would give away the length of a typed secret. */
export type AmountWritten = 'all' | 'some' | 'none';

/** `message` tells the model why it is denied. Resolves by the deadline, and never rejects. */
export type Reply = (choice: Choice, deadlineMs: number, message?: string) => Promise<AmountWritten>;

/**
 * A permission request that an agent sent over its structured channel, such as a callback. The agent's child processes
 * can reach that channel too, so it may be forged.
 */
export interface AgentRequest {
  readonly question: Question;
  /** The agent draws no dialog until this request has ended. */
  readonly beforeDialog?: boolean;
  /** Answers this request and no other. Absent where the channel only announces requests, and a key must answer. */
  readonly reply?: Reply;
  /** The agent's own id of the tool call that it is about, if it gives one. */
  readonly callId?: string | undefined;
  /** Ends the request with no decision, so that the agent's own dialog decides. */
  release(): void;
}

const withoutSpace = (text: string) => text.replace(/\s+/g, '');
const family = ({ kind }: Question) => (kind === 'write' ? 'edit' : kind);

/** Some agents draw an edit and a write alike. */
export function sameKind(one: Question, other: Question): boolean {
  return family(one) === family(other);
}

/** Whether the screen could be showing the request, wrapped or cut short. */
export function couldShow(screen: Question, requested: Question): boolean {
  if (!sameKind(screen, requested) || screen.subject === null || requested.subject === null) return false;
  const whole = withoutSpace(requested.subject);
  if (screen.kind === 'mcp') {
    // Each agent spells the server and the tool in its own way, and some show a title for the tool.
    const server = /[\p{L}\p{N}]+/u.exec(screen.subject.replace(/^mcp_+/, ''))?.[0] ?? '';
    return whole.toLowerCase().includes(server.toLowerCase());
  }
  return screen.subject.split('\n').every((row) => whole.includes(withoutSpace(row).replace(/^(?:\.\.\/|~\/)+/, '')));
}

/** Whether the screen shows the request. An exact command must equal it, and anything else need only be able to. */
export function shows(screen: Question, { question: requested, reply }: AgentRequest): boolean {
  if (screen.kind !== 'command' || !screen.exact) return couldShow(screen, requested);
  // Agents draw tabs in different ways. A reply does not rely on the screen, so it may ignore white space.
  const plain = (text: string | null) => (reply ? withoutSpace(text ?? '') : text?.trim());
  return requested.kind === 'command' && plain(screen.subject) === plain(requested.subject);
}

/** Agents do not draw control characters, and some drop all that follows one, so any dialog could be this request's. */
export function hasHiddenCharacters({ subject }: Question): boolean {
  return /(?!\n)\p{C}/u.test(subject ?? '');
}

/** What the open requests say about a dialog. */
export interface Match {
  readonly request: AgentRequest | undefined;
  /** The screen does not show the request, or it could be showing any of several different ones. */
  readonly disputed: boolean;
}

/**
 * Combines a dialog's question with its request. A reply acts on the request alone, so the result is as exact as the
 * request. A key acts on the dialog, so the result is exact only if the screen is and no request disputes it.
 */
export function mergeQuestion(screen: Question, { request, disputed }: Match): Question {
  if (request?.reply) return { ...request.question, screenDisagrees: disputed };
  if (!request) return disputed ? { ...screen, exact: false } : screen;
  if (screen.exact && !disputed) return { ...screen, directory: request.question.directory };
  return { ...request.question, exact: false, choices: screen.choices, screenDisagrees: disputed };
}
