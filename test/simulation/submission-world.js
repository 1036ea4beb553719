import { readConfig } from '#config/read-config';
import { runnerService } from '#contracts/messages/runner';
import { supervisorService } from '#contracts/messages/supervisor';
import { Supervisor } from '../../dist/apps/supervisor/src/supervisor.js';
import { Bus } from './bus.js';
import { Chance } from './chance.js';
import { FaultyJournal } from './disk.js';
import { FakeRuleStore } from './remembered.js';
import { SubmissionWitness } from './submission-witness.js';
import { manifestOf, SubmittingRunner } from './submitting-runner.js';
import { Life, Time } from './time.js';

/** One seed in this many also plays this world. */
export const SUBMISSIONS_EVERY = 10;

const FAULTS = { loss: 0.05, delay: 0.05, repeat: 0.3, append: 0.1, slowDisk: 0.01, crash: 0.002, pause: 0.002 };
const FAULTY_MS = 25_000;
const SETTLE_WITHIN_MS = 90_000;
const ANN = { name: 'ann', role: 'operator', connection: 'ann' };
const ALLOW_ALL = { default_action: 'allow', rules: [{ name: 'all', match: { kinds: ['other'] }, action: 'allow' }] };
const { policy } = readConfig(JSON.stringify({ policies: ALLOW_ALL }), '/policy.yaml');

/** Two real supervisors, and a tree of runs whose agents submit plans. */
export class SubmissionWorld {
  time = new Time();
  failure;
  healed = false;
  #odds = {};
  #supervisors = [];

  constructor(seed, trace) {
    this.chance = new Chance(seed);
    this.launchesMax = this.chance.pick([3, 8, 20]);
    this.trace = trace ? (line) => trace(`${String(this.time.now % 1e6).padStart(6)} ${line}`) : () => {};
    this.witness = new SubmissionWitness(this);
    this.bus = new Bus(this);
    this.journal = new FaultyJournal(this);
    this.ruleStore = new FakeRuleStore(this);
    this.runner = new SubmittingRunner(this);
    this.people = this.bus.link(new Life(this.time), supervisorService('any'), () => this.anySupervisor(), {
      repeats: false,
    });
  }

  faulty(fault) {
    return !this.healed && this.#odds[fault] > 0 && this.chance.odds(this.#odds[fault]);
  }

  isDown() {
    return false;
  }

  fail(why) {
    this.trace(`FAILED: ${why}`);
    this.failure ??= why;
  }

  anySupervisor() {
    const living = this.#supervisors.filter(({ life }) => !life.dead);
    return this.chance.odds(0.95) ? living[0] : this.chance.pick(living);
  }

  async play() {
    const { chance, witness } = this;
    this.#startSupervisor(0);
    const policies = { policy, tightened: [] };
    void this.people
      .startRun({ actor: ANN, runnerId: 'main', plan: manifestOf(['root']), policies, expiresAt: this.time.now + 8000 })
      .catch(() => {});
    await this.#until(1000, () => witness.runs.size > 0, 'the first run never began');
    const [root] = witness.runs.keys();
    for (const [fault, most] of Object.entries(FAULTS))
      this.#odds[fault] = chance.odds(0.55) ? chance.fraction() * most : 0;
    if (chance.odds(0.4)) this.#startSupervisor(1);
    for (let at = 0; at < FAULTY_MS; at += 500) this.time.after(at, () => this.#answerPrompts());
    await this.#until(FAULTY_MS, () => false);

    this.healed = true;
    this.trace('the faults are over');
    if (this.#supervisors[1]) this.#supervisors[1].life.dead = true;
    // Only the first run is ended by hand, and some tasks would never end by themselves.
    for (let at = 0; at < SETTLE_WITHIN_MS; at += 2000)
      this.time.after(at, () => {
        for (const { id } of witness.live) this.#command(id, { type: 'Thaw' });
        this.#command(root, { type: 'End' });
      });
    const isOver = () => witness.live.length === 0 && this.runner.isQuiet;
    await this.#until(SETTLE_WITHIN_MS, isOver, "a plan outlived its submitter's run");
  }

  #answerPrompts() {
    for (const { id, sessions } of this.witness.live) {
      for (const prompt of sessions.flatMap(({ prompts }) => prompts))
        this.#command(id, {
          type: 'Answer',
          promptId: prompt.id,
          answer: { choice: this.chance.pick(['allow', 'allow', 'deny']) },
        });
    }
  }

  #command(runId, command) {
    this.people
      .command({ runId, command: { ...command, actor: ANN }, expiresAt: this.time.now + 8000 })
      .catch(() => {});
  }

  async #until(withinMs, isReached, otherwise) {
    const { chance, time } = this;
    const deadline = time.now + withinMs;
    while (!this.failure && !isReached()) {
      if (!(await time.step(deadline))) return otherwise && this.fail(otherwise);
      const slot = chance.between(0, this.#supervisors.length - 1);
      const { life } = this.#supervisors[slot];
      if (this.faulty('pause')) life.pausedUntil = time.now + chance.between(100, 12_000);
      if (life.dead || !this.faulty('crash')) continue;
      this.trace(`supervisor ${slot} dies`);
      life.dead = true;
      time.after(chance.between(1, 3000), () => (slot > 0 && this.healed) || this.#startSupervisor(slot));
    }
  }

  #startSupervisor(slot) {
    const life = new Life(this.time);
    const runner = { life: this.runner.life, service: this.runner };
    const service = new Supervisor({
      clock: life,
      entropy: this.chance,
      log: { debug() {}, info() {}, warn() {}, error: (message) => this.trace(`log: ${message}`) },
      journal: this.journal.portFor(life),
      projectRules: this.ruleStore.portFor(life),
      runners: {
        serves: () => true,
        present: () => ['main'],
        client: (id) => this.bus.link(life, runnerService(id), () => runner),
      },
      seal: (body) => body,
      notifyAppended() {},
      notifyOutages() {},
    });
    // As the supervisor's controller does.
    const route = (_, method) => (request) => (method in service ? service : service.submissions)[method](request);
    this.#supervisors[slot] = { life, service: new Proxy({}, { get: route }) };
    void service.start();
  }
}
