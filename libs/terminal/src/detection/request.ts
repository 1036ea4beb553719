import type { Choice, Question } from '#domain/question';

/** How much of a reply was handed over. */
export type Handed = 'all' | 'some' | 'none';

/** What an agent asked over its structured channel. Its child processes can reach that channel, so it may be forged. */
export interface Request {
  readonly question: Question;
  /** The agent draws no dialog while this is open. */
  readonly beforeDialog?: boolean;
  /** Answers this very request, and says whether the answer was handed over. Absent where the channel only tells. */
  readonly reply?: (choice: Choice, deadlineMs: number) => Promise<Handed>;
  /** Ends it with no decision, which leaves the matter to the agent's own dialog. */
  release(): void;
}

const squeeze = (text: string) => text.replace(/\s+/g, '');
const family = ({ kind }: Question) => (kind === 'write' ? 'edit' : kind);

/** Some agents draw an edit and a write alike. */
export function sameKind(one: Question, other: Question): boolean {
  return family(one) === family(other);
}

/** Whether the screen, as far as it goes, shows what was requested. */
export function shows(screen: Question, requested: Question): boolean {
  if (!sameKind(screen, requested) || screen.subject === null || requested.subject === null) return false;
  const whole = squeeze(requested.subject);
  if (screen.kind === 'mcp') {
    // Each agent spells the server and the tool in its own way, and some show a title for the tool.
    const server = /[\p{L}\p{N}]+/u.exec(screen.subject.replace(/^mcp_+/, ''))?.[0] ?? '';
    return whole.toLowerCase().includes(server.toLowerCase());
  }
  if (screen.kind === 'command' && screen.exact) return screen.subject.trim() === requested.subject.trim();
  const rows = screen.subject.split('\n').map((row) => squeeze(row).replace(/^(?:\.\.\/|~\/)+/, ''));
  return rows.every((row) => whole.includes(row));
}

/**
 * The question of a dialog together with its request. A reply acts on the request and on nothing else, so it is as
 * exact as the request. A key acts on the dialog, so only the screen can make it exact.
 */
export function joined(screen: Question | undefined, request: Request): Question {
  const screenDisagrees = screen !== undefined && !shows(screen, request.question);
  if (request.reply || !screen) return { ...request.question, screenDisagrees };
  if (screen.exact) return screen;
  return { ...request.question, exact: false, choices: screen.choices, screenDisagrees };
}
