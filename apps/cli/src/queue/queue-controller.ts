import type { AnswerBody, PromptInFull } from '#contracts/api/http';
import { mayAct } from '#domain/actor';
import { readingRefusalInWords } from '#domain/projections/views/warnings';
import { type AnswerKind, readingRefusal } from '#domain/run/prompts/answerable';
import type { Colour } from '../output/print.js';
import { answeredInWords } from '../output/prompt-card.js';
import { describeFailure } from '../output/report-failure.js';
import { fingerprint } from './changes.js';
import type { Display } from './display.js';
import type { Key } from './keys.js';
import { answersTo, type Layout, layOut, scopesFor, type Typing } from './layout.js';
import type { Queue, WaitingPrompt } from './queue.js';
import type { Row } from './rows.js';
import { startChoosing, typedAnswer } from './typed-answer.js';
import { countedInWords } from '#domain/projections/views/describe-approvals';

/** How long a prompt is on screen before a key answers it: longer than a reflex, and than the pause before a key that is held down repeats. */
const TIME_TO_SEE_MS = 750;
const ANSWERS: Readonly<Record<string, AnswerKind>> = {
  a: 'allow',
  c: 'choose',
  d: 'deny',
  e: 'type',
  m: 'allow',
  r: 'deny',
  t: 'type',
};

/** The queue in front of one person: what is selected, what they have had time to see, and what their keys do. */
export class QueueController {
  private queue: Queue = { waiting: [], problems: [], isComplete: false, servers: 1 };
  private selected: WaitingPrompt | undefined;
  private inFull: PromptInFull | undefined;
  /** The selected prompt in full, which is kept when Esc puts it out of sight. */
  private fetched: PromptInFull | undefined;
  private scroll = 0;
  private typing: (Typing & { to: string | undefined }) | undefined;
  private notice: Row | undefined;
  private layout: Layout | undefined;
  /** The prompt that was last drawn as selected, and whether all of it has been in sight. */
  private drawn = { fingerprint: '', wasSeenWhole: false };
  private answerableAt = Infinity;
  private readonly sending = new Set<string>();

  constructor(
    private readonly display: Display,
    private readonly quit: () => void,
    private readonly coversAgent = false,
  ) {}

  get isTyping(): boolean {
    return this.typing !== undefined;
  }

  show(queue: Queue): void {
    const before = this.queue;
    const known = new Set(before.waiting.map(({ prompt }) => prompt.id));
    if (queue.waiting.some(({ prompt, me }) => me.alerts.bell && !known.has(prompt.id))) this.display.ring();
    this.queue = queue;
    const index = Math.min(Math.max(0, this.indexIn(before)), queue.waiting.length - 1);
    this.select(queue.waiting[this.indexIn(queue)] ?? queue.waiting[index]);
    this.draw();
  }

  handleKey(key: Key): void {
    if (key.name === 'interrupt') return this.quit();
    if (this.typing?.of === 'scope') this.chooseScope(key);
    else if (this.typing) this.type(key, this.typing);
    else this.command(key);
    this.draw();
  }

  draw(): void {
    const { queue, selected, inFull, scroll, typing, notice, coversAgent } = this;
    this.layout = layOut({ queue, selected, inFull, scroll, typing, notice, coversAgent }, this.display.size());
    this.display.draw(this.layout.rows);
    const shown = selected && this.layout.room > 0 ? fingerprint(selected.prompt) : '';
    if (shown !== this.drawn.fingerprint) {
      this.drawn = { fingerprint: shown, wasSeenWhole: false };
      this.delayAnswers();
    }
    if (this.drawn.wasSeenWhole || !this.layout.showsItsEnd) return;
    this.drawn.wasSeenWhole = true;
    this.delayAnswers();
  }

  private indexIn({ waiting }: Queue): number {
    return waiting.findIndex(({ prompt }) => prompt.id === this.selected?.prompt.id);
  }

  private select(waiting: WaitingPrompt | undefined): void {
    if (waiting?.prompt.id !== this.selected?.prompt.id)
      [this.inFull, this.fetched, this.scroll] = [undefined, undefined, 0];
    this.selected = waiting;
    // The input line stays open when its prompt goes, or the rest of the typing would be taken for commands.
    if (this.typing?.to === undefined || this.isSelected(this.typing.to)) return;
    this.typing.to = undefined;
    this.setNotice('That prompt has gone. Nothing will be sent.');
  }

  private command(key: Key): void {
    const { name, isAlone } = key;
    const answer = ANSWERS[name];
    const page = Math.max(1, (this.layout?.room ?? 0) - 1);
    const step = { up: -1, k: -1, down: 1, j: 1, pageup: -page, pagedown: page, ' ': page }[name];
    // In front of an agent no letter leaves, or the rest of a sentence would reach the agent without its beginning.
    const leaves = this.coversAgent ? name === 'escape' && !this.inFull : name === 'q';
    if (answer) this.answer(answer, key);
    else if (leaves && isAlone) return this.quit();
    else if (name === 'escape' || (name === 'enter' && this.inFull)) [this.inFull, this.scroll] = [undefined, 0];
    else if (name === 'enter') void this.showInFull();
    else if (step !== undefined) this.move(step);
    // Each letter restarts the delay, so that a sentence typed into the wrong window answers nothing.
    if (key.text !== '') this.delayAnswers();
  }

  private move(step: number): void {
    const within = (value: number, max: number) => Math.max(0, Math.min(value, max));
    const { waiting } = this.queue;
    if (this.inFull) this.scroll = within(this.scroll + step, this.layout?.scrollMax ?? 0);
    else this.select(waiting[within(this.indexIn(this.queue) + step, waiting.length - 1)]);
  }

  private answer(answer: AnswerKind, { name, isAlone }: Key): void {
    const { selected } = this;
    if (!selected || this.sending.has(selected.prompt.id)) return;
    if (!answersTo(selected).includes(answer))
      return this.setNotice(
        mayAct(selected.me) ? 'This prompt does not take that answer.' : 'This token may only watch.',
      );
    if (name === 'm' && scopesFor(selected).length === 0) return this.setNotice('No remembered rule could allow this.');
    const unseen = this.whyUnseen(isAlone);
    if (unseen) return this.setNotice(unseen);
    const refused = readingRefusal(answer, { inFull: this.fetched, wasSeenWhole: this.drawn.wasSeenWhole });
    if (refused) {
      if (refused === 'not_read' && !this.inFull) void this.showInFull();
      return this.setNotice(readingRefusalInWords(refused, selected.prompt));
    }
    this.notice = undefined;
    const { id: to, kind, menu } = selected.prompt;
    if (answer === 'choose') this.typing = menu && { to, ...startChoosing(menu) };
    else if (name === 'm') this.typing = { to, of: 'scope', text: '' };
    else if (name === 'e') void this.send(selected, { enter: true });
    else if (answer === 'type') this.typing = { to, of: kind === 'credential' ? kind : 'answer', text: '' };
    else if (name === 'r') this.typing = { to, of: 'reason', text: '' };
    else void this.send(selected, { decision: answer });
  }

  private whyUnseen(isAlone: boolean): string | undefined {
    if (this.drawn.fingerprint === '') return 'The terminal is too small to show the prompt.';
    const isTooSoon = !isAlone || performance.now() < this.answerableAt;
    return isTooSoon ? 'Too soon, so nothing was sent. Read the prompt, then press the key again.' : undefined;
  }

  /** The rule that would be remembered is on screen, and must have been there long enough to be read. */
  private chooseScope({ name, isAlone }: Key): void {
    const { selected } = this;
    const remember = scopesFor(selected).find((scope) => scope.charAt(0) === name);
    const unseen = this.whyUnseen(isAlone);
    this.delayAnswers();
    if (name === 'escape' || !selected || this.typing?.to === undefined) {
      this.typing = undefined;
      return this.setNotice('Nothing was sent.');
    }
    if (!remember) return;
    if (unseen) return this.setNotice(unseen);
    this.typing = undefined;
    void this.send(selected, { decision: 'allow', remember });
  }

  private type({ name, text }: Key, typing: NonNullable<QueueController['typing']>): void {
    if (name === 'backspace') typing.text = typing.text.replace(/.$/su, '');
    else typing.text = name === 'clear' ? '' : typing.text + text;
    if (name !== 'enter' && name !== 'escape') return;
    this.typing = undefined;
    this.delayAnswers();
    const answer = typedAnswer(typing, this.selected?.prompt.menu);
    if (name === 'enter' && this.selected && typing.to !== undefined) void this.send(this.selected, answer);
    else this.setNotice('Nothing was sent.');
  }

  private async send({ prompt: { id, agentId }, gateway }: WaitingPrompt, answer: AnswerBody): Promise<void> {
    const body = { ...answer, receipt: this.fetched?.receipt };
    this.sending.add(id);
    this.setNotice(`Sending the answer to ${id}…`, 'dim');
    try {
      const { approvalsMissing } = await gateway.post('/api/prompts/{id}/answer', { id, body, waits: false });
      const kept = answer.remember ? ` It is remembered for the ${answer.remember}.` : '';
      this.setNotice(
        approvalsMissing ? countedInWords(approvalsMissing) : `${answeredInWords(answer)} ${id} of ${agentId}.${kept}`,
        'green',
      );
    } catch (error) {
      await this.showFailure(id, error);
    }
    this.sending.delete(id);
    this.draw();
  }

  private async showInFull(): Promise<void> {
    if (!this.selected) return;
    const { prompt, gateway } = this.selected;
    try {
      const inFull = await gateway.get('/api/prompts/{id}', { id: prompt.id });
      if (this.isSelected(prompt.id)) this.inFull = this.fetched = inFull;
    } catch (error) {
      await this.showFailure(prompt.id, error);
    }
    this.draw();
  }

  private isSelected(id: string): boolean {
    return this.selected?.prompt.id === id;
  }

  private delayAnswers(): void {
    this.answerableAt = performance.now() + TIME_TO_SEE_MS;
  }

  private async showFailure(id: string, error: unknown): Promise<void> {
    const { code, message } = await describeFailure(error);
    this.setNotice(`${id}: ${code}: ${message}`, 'red');
  }

  private setNotice(text: string, colour: Colour = 'yellow'): void {
    this.notice = { text, colour };
  }
}
