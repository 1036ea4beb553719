import { runnerService } from '#contracts/messages/runner';
import { supervisorService } from '#contracts/messages/supervisor';
import { Runner } from '../../dist/apps/runner/src/runs/runner.js';
import { Supervisor } from '../../dist/apps/supervisor/src/supervisor.js';
import { Bus } from './bus.js';
import { Chance } from './chance.js';
import { FakeLedgers, FaultyJournal } from './disk.js';
import { FakeKeeper } from './keeper.js';
import { ONCE_EVERY } from './once-witness.js';
import { People } from './people.js';
import { PLAN_EVERY, planPorts } from './plans.js';
import { FakeRuleStore } from './remembered.js';
import { Life, Time } from './time.js';
import { Witness } from './witness.js';

/** The most that each fault's odds can be. A seed switches each on or off, so that some seeds isolate a few. */
const FAULTS = {
  loss: 0.08,
  delay: 0.08,
  repeat: 0.2,
  append: 0.1,
  slowDisk: 0.01,
  ledger: 0.03,
  ruleStore: 0.03,
  blocked: 0.06,
  deaf: 0.1,
  unsupported: 0.05,
  impatient: 0.2,
  hooksOff: 0.5,
  unkillable: 0.2,
  unlaunchable: 0.1,
  supervisorCrash: 0.004,
  supervisorDrain: 0.002,
  supervisorPause: 0.002,
  runnerCrash: 0.003,
  crashAtNote: 0.02,
  crashAtIgnoredAnswer: 0.06,
  keeperCrash: 0.0007,
  runnerPause: 0.002,
  longRunnerPause: 0.0002,
  givingUp: 0.01,
  malformedFact: 0.05,
  journalOutage: 0.001,
  busOutage: 0.001,
};
const FAULTY_MS = 40_000;
const SETTLE_WITHIN_MS = 90_000;
const CUT_EVERY = 13;
/** Longer than any message, append or pause lasts. */
const AT_REST_AFTER_MS = 45_000;

/** The real supervisor and runner on a fake clock, bus, journal and terminal. A seed decides everything. */
export class World {
  time = new Time();
  failure;
  healed = false;
  hasLostKeeper = false;
  pids = 0;
  questions = 0;
  #odds = {};
  #downUntil = { bus: 0, journal: 0 };
  #supervisors = [];
  #runner;
  #startsSupervisors = true;
  #hasStruckLast = false;

  constructor(seed, trace) {
    this.chance = new Chance(seed);
    this.isPlan = seed % PLAN_EVERY === 0;
    this.isOnce = !this.isPlan && seed % ONCE_EVERY === 0;
    this.cutsJournal = seed % CUT_EVERY === 0;
    this.trace = trace ? (line) => trace(`${String(this.time.now % 1e6).padStart(6)} ${line}`) : () => {};
    this.witness = new Witness(this);
    this.bus = new Bus(this);
    this.journal = new FaultyJournal(this);
    this.ledgers = new FakeLedgers(this);
    this.keeper = new FakeKeeper(this);
    this.ruleStore = new FakeRuleStore(this);
    this.people = new People(this);
    this.log = {
      debug() {},
      info() {},
      warn() {},
      error: (message, cause) => this.trace(`log: ${message} ${cause?.stack ?? ''}`),
    };
  }

  faulty(fault) {
    return !this.healed && this.#odds[fault] > 0 && this.chance.odds(this.#odds[fault]);
  }

  isDown(part) {
    return !this.healed && this.time.now < this.#downUntil[part];
  }

  get isRunnerAway() {
    return this.#runner.life.dead || this.#runner.life.pausedUntil > this.time.now;
  }

  /** The runner dies soon, and that is the last fault, so that none clears by chance what the next runner overlooks. */
  crashAndHeal() {
    this.time.after(this.chance.between(1, 100), () => {
      if (this.healed) return;
      this.#kill('runner', this.#runner, () => this.#startRunner());
      this.#hasStruckLast = true;
    });
  }

  fail(why) {
    this.trace(`FAILED: ${why}`);
    this.failure ??= why;
  }

  anySupervisor() {
    const living = this.#supervisors.filter(({ life }) => !life.dead);
    return this.chance.odds(0.9) ? living[0] : this.chance.pick(living);
  }

  async play() {
    const { chance, people, witness } = this;
    this.#startRunner();
    this.#startSupervisor(0);
    people.startRun(this.isPlan);
    await this.#until(1000, () => witness.run);

    for (const [fault, most] of Object.entries(FAULTS))
      this.#odds[fault] = chance.odds(0.55) ? chance.fraction() * most : 0;
    if (chance.odds(0.3)) this.time.after(chance.between(0, FAULTY_MS), () => this.healed || this.#startSupervisor(1));
    this.#every(
      () => chance.between(1, 400),
      () => !this.healed,
      () => people.meddle(),
    );
    await this.#until(FAULTY_MS, () => this.#hasStruckLast || (witness.run.endedAt !== null && chance.odds(0.02)));
    await (this.cutsJournal && witness.run.endedAt === null ? this.#cutJournal() : this.#settle());
  }

  /** A supervisor comes back to a journal that lacks deliveries. It must say so, write nothing, and end the run. */
  async #cutJournal() {
    const { witness } = this;
    [this.healed, this.#startsSupervisors] = [true, false];
    for (const { life } of this.#supervisors) life.dead = true;
    await this.#until(AT_REST_AFTER_MS, () => false);
    const { deliverySeq } = await this.ledgers.lastSeen();
    if (witness.run.endedAt !== null || this.journal.cut(witness.run.id) >= deliverySeq) return;

    this.trace('the journal is cut');
    const types = [];
    witness.stored = (events) => {
      for (const event of events.map(({ body }) => JSON.parse(body))) {
        types.push(event.type);
        witness.gates.book(event);
      }
    };
    witness.compare = () => undefined;
    witness.wrote = witness.spawned = () => (this.fail('a cut journal was acted on'), () => undefined);
    this.#startsSupervisors = true;
    this.#startSupervisor(0);
    const isOver = () => types.includes('RunEnded') && !this.keeper.agents.some(({ alive }) => alive);
    await this.#until(SETTLE_WITHIN_MS, isOver, 'a cut journal was not noticed, or its agents were left running');
    if (types[0] !== 'EventsLost') this.fail('a cut journal was not noticed');
    witness.counts.EventsLost = 1;
  }

  /** With the faults over and one supervisor left, every dialog must get its answer and the run must end cleanly. */
  async #settle() {
    const { people, witness } = this;
    this.healed = true;
    this.trace('the faults are over');
    if (this.#supervisors[1]) this.#supervisors[1].life.dead = true;
    const isOver = () => witness.run.endedAt !== null;
    this.#every(
      () => 1000,
      () => !isOver(),
      () => people.tidyUp(),
    );
    const isOwed = ({ question }) => !witness.calls.cameDuringStop(question);
    const isQuiet = () =>
      witness.unsettled.length === 0 &&
      !this.keeper.agents.some(
        ({ alive, dialog, calls }) => alive && (dialog || [...(calls?.waiting ?? [])].some(isOwed)),
      );
    await this.#until(SETTLE_WITHIN_MS, isQuiet, 'a dialog or a call was never answered, or a delivery never settled');
    // A task that outlived SIGKILL with a call that is never released waits for a person to stop it again.
    const isStuck = () =>
      this.keeper.agents.some(({ alive, calls }) => alive && ![...(calls?.waiting ?? [])].every(isOwed));
    if (this.isPlan) await this.#until(SETTLE_WITHIN_MS, () => isOver() || isStuck(), 'the plan never ended by itself');
    if (witness.once.hasTurnEnded) await this.#until(SETTLE_WITHIN_MS, isOver, 'the run never ended after its turn');

    this.#every(
      () => 1000,
      () => !isOver(),
      () => people.endRun(),
    );
    await this.#until(SETTLE_WITHIN_MS, isOver, 'the run never ended');
    const isStill = () => !this.keeper.agents.some(({ alive }) => alive);
    await this.#until(witness.hasGivenUp ? SETTLE_WITHIN_MS : 0, isStill, 'an agent outlived its run');
    if (witness.unsettled.length > 0) this.fail('a delivery outlived its run');
    const isForgotten = () =>
      this.#runner.service.runs.size === 0 && this.#supervisors[0].service.registry.all.length === 0;
    await this.#until(SETTLE_WITHIN_MS, isForgotten, 'the ended run is still in memory');
  }

  async #until(withinMs, isReached, otherwise) {
    const deadline = this.time.now + withinMs;
    while (!this.failure && !isReached()) {
      if (!(await this.time.step(deadline))) return otherwise && this.fail(otherwise);
      for (const { life, service } of this.#supervisors) {
        if (!life.dead) for (const { handler } of service.registry.all) this.witness.compare(handler.run);
      }
      this.#strike();
    }
  }

  /** Any service may crash or stall after any step. */
  #strike() {
    const { chance, time } = this;
    const slot = chance.between(0, this.#supervisors.length - 1);
    const supervisor = this.#supervisors[slot];
    if (this.faulty('supervisorCrash')) this.#kill('supervisor', supervisor, () => this.#startSupervisor(slot));
    if (this.faulty('supervisorDrain') && !supervisor.life.dead) {
      void supervisor.service
        .drain()
        .then(() => this.#kill('drained supervisor', supervisor, () => this.#startSupervisor(slot)));
    }
    if (this.faulty('supervisorPause')) supervisor.life.pausedUntil = time.now + chance.between(100, 12_000);
    if (this.faulty('runnerPause')) this.#runner.life.pausedUntil = time.now + chance.between(100, 12_000);
    if (this.faulty('longRunnerPause')) this.#runner.life.pausedUntil = time.now + chance.between(20_000, 28_000);
    if (this.faulty('journalOutage')) this.#downUntil.journal = time.now + chance.between(100, 16_000);
    if (this.faulty('busOutage')) this.#downUntil.bus = time.now + chance.between(100, 9000);
    if (this.faulty('runnerCrash')) this.#kill('runner', this.#runner, () => this.#startRunner());
    if (this.faulty('keeperCrash')) {
      this.#kill('runner, with its keeper,', this.#runner, () => this.#startRunner());
      this.keeper.die();
      this.hasLostKeeper = true;
      if (chance.odds(0.3)) this.ledgers.reboot();
    }
  }

  #kill(name, { life }, restart) {
    if (life.dead) return;
    this.trace(`the ${name} dies`);
    life.dead = true;
    this.time.after(this.chance.between(1, 3000), restart);
  }

  #every(interval, goesOn, act) {
    this.time.after(interval(), () => {
      if (!goesOn()) return;
      act();
      this.#every(interval, goesOn, act);
    });
  }

  #startSupervisor(slot) {
    if (!this.#startsSupervisors || (slot > 0 && this.healed)) return;
    this.trace(`supervisor ${slot} starts`);
    const life = new Life(this.time);
    const service = new Supervisor({
      clock: life,
      entropy: this.chance,
      log: this.log,
      journal: this.journal.portFor(life),
      projectRules: this.ruleStore.portFor(life),
      runners: {
        serves: () => true,
        present: () => ['main'],
        client: (id) => this.bus.link(life, runnerService(id), () => this.#runner),
      },
      seal: (body) => body,
      notifyAppended() {},
      notifyOutages() {},
    });
    const observe = (method, request) => method === 'facts' && this.witness.reported(request);
    this.#supervisors[slot] = { life, service, observe };
    void service.start();
  }

  #startRunner() {
    this.trace('the runner starts');
    this.witness.runnerStarted();
    const life = new Life(this.time);
    const service = new Runner({
      clock: life,
      entropy: this.chance,
      log: { debug() {}, info() {}, warn() {}, error: (message, cause) => this.fail(`${message}: ${cause?.stack}`) },
      supervisor: this.bus.link(life, supervisorService('any'), () => this.anySupervisor()),
      capacity: null,
      ledgers: this.ledgers.portFor(life),
      ...planPorts(this, life),
      checkLaunch() {},
      projectOf: (root) => ({ runner: 'main', root }),
      resolvePaths: () => ({ cwd: '/', paths: {} }),
      ...this.keeper.portsFor(life, () => this.#kill('runner', { life }, () => this.#startRunner())),
    });
    const observe = (method, request, givenUpAt) =>
      this.witness.runnerHeard(method, request, givenUpAt, [...service.runs.values()][0]?.hosting);
    this.#runner = { life, service, observe };
    // It takes no time here, so no order can come in between.
    void service.takeOver(this.keeper.runIds);
  }
}
