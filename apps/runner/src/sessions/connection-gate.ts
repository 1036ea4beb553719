import type { CallListener, HeldRequest } from '#agents';
import type { Cancel, Clock } from '#domain/clock';
import { connectionQuestion } from '#domain/network';
import type { Question } from '#domain/question';
import type { ConnectionAnswer, ConnectionListener, ConnectionRequest } from '../ports/agent-process.js';

/** A program that has given up often tries again, so its prompt stays for this long. */
export const LINGER_MS = 60_000;
export const PROMPTS_MAX = 32;
const REMEMBERED_MAX = 4096;

const refused = (message: string): ConnectionAnswer => ({ allowed: false, message });
const TOO_MANY = refused(`Connections to ${PROMPTS_MAX} other hosts are waiting for an answer. Try again later.`);
const UNASKED = refused('Nobody is asked about the hosts that an agent calls by itself, and no rule allows this one.');
const ENDED = refused('The agent has ended.');
const NOT_ANSWERED = refused('It was not answered.');

interface OpenPrompt {
  readonly held: HeldRequest;
  readonly waiting: Set<(answer: ConnectionAnswer) => void>;
  cancelLinger?: Cancel;
}

/** Makes one held prompt of all a process's connections to one host and port, and remembers its answer. */
export class ConnectionGate implements ConnectionListener {
  /** Both are by the question's summary, which also tells a private address from the name that led to it. */
  private readonly open = new Map<string, OpenPrompt>();
  private readonly answers = new Map<string, ConnectionAnswer>();
  private hasActed = false;
  private isOver = false;

  constructor(
    private readonly calls: Pick<CallListener, 'asked' | 'abandoned'>,
    private readonly clock: Clock,
  ) {}

  ask({ destination, resolvedFrom, ownCall, signal }: ConnectionRequest): Promise<ConnectionAnswer> {
    const question = connectionQuestion(destination, resolvedFrom);
    const key = question.summary;
    const known = this.isOver ? ENDED : this.answers.get(key);
    if (known) return Promise.resolve(known);
    if (signal.aborted) return Promise.resolve(NOT_ANSWERED);
    if (!this.open.has(key) && this.open.size >= PROMPTS_MAX) return Promise.resolve(TOO_MANY);
    const policyOnly = ownCall === 'always' || (ownCall === 'at_start' && !this.hasActed);
    const prompt = this.open.get(key) ?? this.raise(question, policyOnly);
    prompt.cancelLinger?.();
    return new Promise((resolve) => {
      prompt.waiting.add(resolve);
      const giveUp = () => {
        resolve(NOT_ANSWERED);
        if (!prompt.waiting.delete(resolve) || prompt.waiting.size > 0) return;
        prompt.cancelLinger = this.clock.after(LINGER_MS, () => {
          this.settle(key, NOT_ANSWERED);
          this.calls.abandoned(prompt.held);
        });
      };
      signal.addEventListener('abort', giveUp, { once: true });
    });
  }

  /** The agent has begun to use its tools, so any connection from now on may be a command's. */
  acted(): void {
    this.hasActed = true;
  }

  /** Has each host judged again at its next connection. */
  forget(): void {
    this.answers.clear();
  }

  /** Call when the process has ended, which withdraws its prompts. */
  end(): void {
    this.isOver = true;
    this.forget();
    for (const key of this.open.keys()) this.settle(key, ENDED);
  }

  private raise(question: Question, policyOnly: boolean): OpenPrompt {
    const key = question.summary;
    const held: HeldRequest = {
      question,
      reply: (choice, _deadlineMs, message = 'It was denied.') => {
        const answer: ConnectionAnswer = choice === 'allow' ? { allowed: true } : refused(message);
        const [oldest] = this.answers.set(key, answer).keys();
        if (oldest !== undefined && this.answers.size > REMEMBERED_MAX) this.answers.delete(oldest);
        this.settle(key, answer);
        return Promise.resolve('all');
      },
      unanswered: policyOnly ? () => this.settle(key, UNASKED) : undefined,
    };
    const prompt: OpenPrompt = { held, waiting: new Set() };
    this.open.set(key, prompt);
    this.calls.asked(held);
    return prompt;
  }

  private settle(key: string, answer: ConnectionAnswer): void {
    const prompt = this.open.get(key);
    this.open.delete(key);
    prompt?.cancelLinger?.();
    for (const resolve of prompt?.waiting ?? []) resolve(answer);
    prompt?.waiting.clear();
  }
}
