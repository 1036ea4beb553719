import type { Choice, Question } from '#domain/question';

/** How much of a reply was handed over. */
export type AmountWritten = 'all' | 'some' | 'none';

/** What an agent asked over its structured channel. Its child processes can reach that channel, so it may be forged. */
export interface AgentRequest {
  readonly question: Question;
  /** The agent draws no dialog while this is open. */
  readonly beforeDialog?: boolean;
  /** Answers this very request, and says whether the answer was handed over. Absent where the channel only tells. */
  readonly reply?: (choice: Choice, deadlineMs: number) => Promise<AmountWritten>;
  /** Ends it with no decision, which leaves the matter to the agent's own dialog. */
  release(): void;
}

const withoutSpace = (text: string) => text.replace(/\s+/g, '');
const family = ({ kind }: Question) => (kind === 'write' ? 'edit' : kind);

/** Some agents draw an edit and a write alike. */
export function sameKind(one: Question, other: Question): boolean {
  return family(one) === family(other);
}

/** Whether the screen could be the request, wrapped or cut. */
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

/** Whether the screen, for as much as it proves, shows what was requested. */
export function shows(screen: Question, { question: requested, reply }: AgentRequest): boolean {
  if (screen.kind !== 'command' || !screen.exact) return couldShow(screen, requested);
  // Agents draw a tab as they please. That matters only to a key, which relies on the screen.
  const plain = (text: string | null) => (reply ? withoutSpace(text ?? '') : text?.trim());
  return requested.kind === 'command' && plain(screen.subject) === plain(requested.subject);
}

/** Agents leave control characters out, some with all that follows, so such a request could look like anything. */
export function hasHiddenCharacters({ subject }: Question): boolean {
  return /(?!\n)\p{C}/u.test(subject ?? '');
}

/** What the open requests say about a dialog. */
export interface Match {
  readonly request: AgentRequest | undefined;
  /** The screen shows something else than the request, or requests that differ could each be meant. */
  readonly disputed: boolean;
}

/**
 * The question of a dialog together with its request. A reply acts on the request and on nothing else, so it is as
 * exact as the request. A key acts on the dialog, so only the screen can make it exact, and a request can only unmake it.
 */
export function mergeQuestion(screen: Question, { request, disputed }: Match): Question {
  if (request?.reply) return { ...request.question, screenDisagrees: disputed };
  if (!request) return disputed ? { ...screen, exact: false } : screen;
  if (screen.exact && !disputed) return { ...screen, directory: request.question.directory };
  return { ...request.question, exact: false, choices: screen.choices, screenDisagrees: disputed };
}
