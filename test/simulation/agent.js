import { FakeCalls } from './calls.js';
import { FakeMenu } from './menu.js';
import { connect } from './connections.js';
import { Life } from './time.js';
import { spend } from './spending.js';

const SUBJECTS = [
  'safe 1',
  'safe 2',
  'safe 3',
  'safe 4',
  'safe 5',
  'safe 6',
  'bad 1',
  'bad 2',
  'other 1',
  'other 2',
  'risky 1',
];

/** A program in a terminal that asks, withdraws, ignores answers, reads slowly and exits, all at random. */
export class FakeAgent {
  warnings = [];
  alive = true;
  /** The dialog on its screen. */
  dialog = null;
  /** The dialog that the runner was last told of. Output takes time to be read, so this can lag. */
  #shown = null;
  /** For a task: it has exited 0, or said that its turn is over. */
  hasFinished = false;
  tokens = 0;
  reportsTurns = true;
  coverage = 'screen';
  #isSilent = false;
  #printedAt;
  #longestSilenceMs = 0;

  /** What it has told its runners, other than its dialog, its waiting calls and its exit. */
  #told = [];
  #exited;
  #ownLife;

  /** `runner` has the `life`, the `listener` and the `notes` of the runner that started it. */
  constructor(world, spec, runner) {
    Object.assign(this, { world, ...runner, agentId: spec.argv[0], pid: ++world.pids });
    this.#printedAt = world.time.now;
    const pausedUntil = () => (this.life.dead ? 0 : this.life.pausedUntil);
    this.#ownLife = Object.defineProperty(new Life(world.time), 'pausedUntil', { get: pausedUntil });
    if (world.chance.odds(0.5)) {
      this.gate = 'launch';
      if (!world.faulty('hooksOff')) this.calls = new FakeCalls(this);
      this.after(world.chance.between(1, 500), () => this.calls && this.tell(({ calls }) => calls.gateProved()));
    }
    this.isConfined = world.chance.odds(0.3);
    this.model = spec.task?.model;
    this.runsOnce = spec.once;
    if (spec.task ?? spec.once) this.#work(spec.task ?? {});
    this.#live();
  }

  /** Its own timers outlive a runner, and wait for one that is paused. */
  after(ms, action) {
    this.#ownLife.after(ms, () => this.alive && action());
  }

  /** If no runner is there, or this one dies before it has noted that, the next one hears it. */
  tell(news) {
    const count = this.#told.push(news);
    if (this.life.dead) return;
    news(this.listener);
    this.notes.set('heard', count);
  }

  adoptedBy(runner, hasEnded) {
    this.goOn = () => {
      if (hasEnded) return;
      Object.assign(this, runner);
      this.#shown = null;
      this.world.witness.survived(
        this.#exited ? 'exit' : this.calls?.waiting.size ? 'call' : this.dialog ? 'dialog' : 'agent',
      );
      for (const news of this.#told.splice(this.notes.get('heard') ?? 0)) this.tell(news);
      this.calls?.reportWaiting();
      if (this.#exited) this.listener.exited(this.#exited);
    };
    return this;
  }

  get longestSilenceMs() {
    return Math.max(this.#longestSilenceMs, this.life.now() - this.#printedAt);
  }

  /** The dialog that the runner knows of. */
  get reported() {
    return this.#shown;
  }

  screenText() {
    return 'done';
  }

  async refresh() {
    this.#show();
  }

  stepsForAnswer(answer) {
    const { chance } = this.world;
    if (this.world.faulty('unsupported')) return undefined;
    if (answer.options) return [this.menu.stepFor(answer, (labels) => this.#take({ labels }, true))];
    const last = { ...this.#step(0, answer, true), endsTurn: answer.choice === 'deny' && this.gate !== undefined };
    return chance.odds(0.15) ? [this.#step(0, answer, false), { ...last, afterMs: 30 }] : [last];
  }

  stepsForLine(line) {
    const input = line.startsWith('Your request') ? { explanation: line } : { line };
    return [this.#step(0, input, false), this.#step(150, input, true)];
  }

  type(keys) {
    return this.#take({ keys }, keys.endsWith('\r'));
  }

  stop() {
    if (!this.alive) return Promise.resolve(true);
    const { life, world } = this;
    return new Promise((resolve) => {
      if (life.dead) return;
      this.#ownLife.after(world.chance.between(1, 3000), () => {
        const survives = this.alive && world.faulty('unkillable');
        if (!survives) this.#exit({ exitCode: null, signal: 'SIGTERM' });
        if (!life.dead) resolve(!survives);
      });
    });
  }

  resize() {}
  holdOutput() {}
  dispose() {}

  #step(afterMs, input, completes) {
    return { afterMs, send: () => this.#take(input, completes) };
  }

  #take(input, completes) {
    return this.take(input, { completes }, (taken) => {
      if (!completes || taken !== 'all' || !this.dialog || this.world.faulty('deaf')) return;
      if (input.choice && this.world.faulty('crashAtIgnoredAnswer')) return this.world.crashAndHeal();
      this.#ask(this.world.chance.odds(0.3));
      if (input.choice === 'deny' && this.gate)
        this.after(100, () => this.tell((listener) => listener.activity('idle')));
    });
  }

  /** Reads one write: keys for its terminal, or with a `question` the reply to that. */
  take(input, { completes = true, question }, act) {
    const { world } = this;
    if (this.life.dead) return new Promise(() => undefined);
    const blocked = world.faulty('blocked');
    const taken = !this.alive ? 'none' : blocked ? world.chance.pick(['none', 'some']) : 'all';
    const returned = world.witness.wrote(this, input, { taken, whole: completes && taken === 'all', question });
    act(taken);
    return new Promise((resolve) => {
      this.life.after(blocked ? 2000 : world.chance.between(0, 8), () => (returned(), resolve(taken)));
    });
  }

  /** A task, or an agent that runs once, prints for a while, and then ends, or falls silent for good. */
  #work(task) {
    const { chance, healed } = this.world;
    this.after(chance.between(1, 1500), () => {
      [this.#longestSilenceMs, this.#printedAt] = [this.longestSilenceMs, this.life.now()];
      this.tell((listener) => listener.output(Buffer.from('working\n')));
      spend(this);
      if (task.model && chance.odds(0.4)) this.#failTurn('model_refused');
      else if (chance.odds(0.03)) this.#hang();
      else if (!chance.odds(healed ? 0.5 : 0.12)) this.#work(task);
      else if (task.prompt === null) this.#exit({ exitCode: Number(chance.odds(0.15)), signal: null });
      else if (task.prompt && chance.odds(0.2)) this.#failTurn();
      else {
        this.#fallSilent();
        this.hasFinished = true;
        this.tell((listener) => listener.activity('idle'));
        this.said = task.review
          ? chance.pick(['VERDICT: APPROVE', 'VERDICT: REJECT', 'VERDICT: REJECT', 'Hm'])
          : 'done';
        if (task.prompt && !task.review && chance.odds(0.4)) [this.said, this.hasFinished] = ['STATUS: BLOCKED', false];
        this.tell((listener) => listener.turnEnded(this.said));
      }
    });
  }

  /** Its model never answers, or is busy at every try. With hooks it has a spinner, which is no progress. */
  #hang() {
    this.#fallSilent();
    if (this.calls && this.world.chance.odds(0.3)) {
      this.error = 'transient';
      this.tell(({ usage }) => usage.requestFailed({ class: this.error, code: 'code' }));
    }
    const spin = () => this.after(2000, () => (this.tell((listener) => listener.output(Buffer.from('*'))), spin()));
    if (this.calls && !this.runsOnce) spin();
  }

  #failTurn(error) {
    this.#fallSilent();
    this.error = error ?? this.world.chance.pick(['transient', 'transient', 'transient', 'account', 'unknown']);
    this.tell(({ usage }) => usage.turnFailed({ class: this.error, code: 'code' }));
    this.#exit({ exitCode: 1, signal: null });
  }

  #fallSilent() {
    this.#isSilent = true;
    this.#ask(false);
  }

  #live() {
    const { chance } = this.world;
    this.after(chance.between(1, chance.odds(0.5) ? 60 : 1500), () => {
      if (this.#isSilent || this.world.healed) return;
      if (chance.odds(0.006)) this.#exit({ exitCode: chance.between(0, 1), signal: null });
      else if (this.isConfined && chance.odds(0.2)) connect(this);
      else if (this.calls && chance.odds(0.3)) this.calls.call();
      else if (!this.dialog) this.#ask(chance.odds(0.7));
      else if (chance.odds(0.15)) this.#ask(chance.odds(0.5));
      this.#live();
    });
  }

  /** Replaces the dialog on screen with a new one, or with none. */
  #ask(again) {
    const { chance } = this.world;
    if (again && !this.world.healed && chance.odds(0.15)) {
      this.menu = new FakeMenu(this);
      const asked = { subject: chance.pick(['menu 1', 'safe 1']), exact: chance.odds(0.9), menu: this.menu.listed };
      return this.show(this.question({ kind: 'question', choices: [], takesText: false, ...asked }));
    }
    const question = this.question({
      kind: chance.odds(0.08) ? 'credential' : 'confirm',
      subject: chance.pick(SUBJECTS),
      exact: chance.odds(0.9),
      choices: chance.pick([['allow', 'deny'], ['allow', 'deny'], ['allow', 'deny'], ['allow'], []]),
      takesText: chance.odds(0.7),
    });
    this.show(again && !this.world.healed ? question : null);
  }

  /** Each has a summary of its own, by which the witness knows it. */
  question(fields) {
    const usual = {
      kind: 'confirm',
      risk: 'unknown',
      choices: ['allow', 'deny'],
      toolCall: null,
      screenDisagrees: false,
    };
    return { ...usual, summary: `question ${++this.world.questions}`, ...fields };
  }

  show(question) {
    const { chance } = this.world;
    this.dialog = question && { question, guardMs: chance.pick([0, 0, 300]) };
    this.after(chance.between(0, 20), () => this.#show());
    if (question) this.world.people.typeAhead(this.agentId);
  }

  #show() {
    if (this.#shown === this.dialog || !this.alive || this.life.dead) return;
    if (this.#shown) this.listener.closed(this.#shown);
    this.#shown = this.dialog;
    if (this.dialog) this.listener.opened(this.dialog);
  }

  #exit(exit) {
    if (!this.alive) return;
    this.alive = false;
    this.exitCode = exit.exitCode;
    this.hasFinished ||= exit.exitCode === 0;
    this.dialog = null;
    this.#exited = exit;
    if (!this.life.dead) this.listener.exited(exit);
  }
}
