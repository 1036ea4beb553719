import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Installation, until } from '../../support/belay.js';
import { CONFINED, CONFINING_SERVER, giveToAgent, writeFiles } from '../../support/sandbox.js';
import { inTerminal } from '../../support/terminal.js';
import { makeProject, WORKDAY, workdayScript } from '../../support/workday.js';

export const RULES = [
  { name: 'no-force-push', match: { commands: ['git push --force *'] }, action: 'deny', reason: 'History is shared.' },
  { name: 'no-secrets', match: { paths: ['.env'] }, action: 'deny' },
  { name: 'careful', match: { commands: ['touch careful*'] }, action: 'ask' },
  { name: 'checks', match: { commands: ['npm test *', 'tail *', 'touch allowed*'] }, action: 'allow' },
];
export const PUSH = 'touch pushed; git push --force origin main';
const DAY_MS = 400_000;

/**
 * A real agent under a server of its own, in a small project. Its model gives the replies in `script` in order, and
 * then says that it is done. `definition` has the agent's `name`, `startModel` and `prepare`, its `skipFlags`, the
 * arguments of its `headless` mode, and its `read` and `edit` tools.
 */
export class GatedAgent {
  script = [];
  isDone = false;
  user = new Installation();

  constructor(definition) {
    this.definition = definition;
  }

  async setUp(serverFlags = [], serverOptions = {}) {
    const reply = async () => {
      this.isDone = this.script.length === 0;
      return this.script.shift() ?? { say: 'Done.' };
    };
    this.model = await this.definition.startModel(Array(200).fill(reply));
    this.agent = this.definition.prepare(this.model);
    makeProject(this.agent);
    await this.user.up(serverFlags, serverOptions);
    return this;
  }

  async launch(args = [], policies = {}, sandbox = undefined) {
    if (sandbox) giveToAgent(dirname(this.agent.cwd));
    const config = this.user.config({ policies: { rules: RULES, ...policies }, sandbox });
    this.runId = await this.user.start([...this.agent.argv, ...args], config, this.agent);
  }

  isIdle() {
    return this.user.agent(this.runId, ({ activity }) => activity === 'idle');
  }

  /** Sends a message, lets the model make these calls, and resolves to their actions once the turn has ended. */
  async turn(steps, person = async () => undefined, withinMs = undefined) {
    await this.isIdle();
    const earlier = (await this.actions()).length;
    [this.script, this.isDone] = [[...steps], false];
    const send = () => this.user.json('send', this.definition.name, 'Please go on.');
    await until('a line to be taken', async () => (await send()).code === 0);
    await person();
    await until('the turn to end', () => this.isDone, withinMs);
    await this.isIdle();
    return until('the ends of the calls', async () => {
      const actions = (await this.actions()).slice(earlier);
      return actions.every(({ outcome }) => outcome !== null) && actions;
    });
  }

  async actions() {
    return (await this.user.json('actions', this.runId)).items;
  }

  async answer(choice, ...flags) {
    const prompt = await this.user.prompt(this.runId);
    expect((await this.user.json(choice, prompt.id, ...flags)).items).toMatchObject([{ outcome: 'applied' }]);
    return prompt;
  }

  /** Allows whatever is asked until the model is done, or another end, and resolves to the subjects. */
  async allowAll(isOver = () => this.isDone) {
    const asked = [];
    for (const deadline = Date.now() + DAY_MS; !isOver() && Date.now() < deadline; await sleep(25)) {
      for (const { id, subject } of await this.user.prompts(this.runId)) {
        const { outcome } = await this.user.api(`/api/prompts/${id}/answer`, { decision: 'allow' });
        if (outcome === 'applied') asked.push(subject);
      }
    }
    return asked;
  }

  /** Waits until the journal has exactly the tokens that the model has served. */
  async expectUsageAsServed() {
    const usage = async () => (await this.user.api(`/api/runs/${this.runId ?? 'last'}`)).usage;
    const isServed = (found) => Object.entries(this.model.served).every(([name, count]) => found[name] === count);
    await until('the usage', async () => isServed(await usage())).catch(() => undefined);
    expect(await usage()).toMatchObject(this.model.served);
  }

  made(file) {
    return existsSync(join(this.agent.cwd, file));
  }

  get sentToModel() {
    return JSON.stringify(this.model.requests);
  }

  async remove() {
    await this.user.remove();
    await this.model?.close();
    this.agent?.remove();
  }
}

/** What must hold for every agent that has a gate. */
export function describeGate(definition) {
  const { name, skipFlags, headless, read, edit } = definition;

  describe(`the real ${name}, told to ask about nothing`, () => {
    let gated;
    beforeAll(async () => {
      await (gated = new GatedAgent(definition)).setUp();
      const files = {
        name: 'careful-files',
        match: { paths: ['careful.txt'], kinds: ['edit', 'write'] },
        action: 'ask',
      };
      await gated.launch(skipFlags, { rules: [...RULES, files] });
    });
    afterAll(() => gated.remove());

    it('proves its gate before it is given any work', () =>
      gated.user.agent(gated.runId, ({ coverage }) => coverage === 'actions'));

    it('does not run a denied command, is told why, and goes on', async () => {
      expect(await gated.turn([{ shell: PUSH }, { shell: 'touch allowed-next' }])).toMatchObject([
        { subject: PUSH, verdict: 'denied', by: 'policy', rule: 'no-force-push', outcome: 'not_run', exitCode: null },
        { verdict: 'allowed', by: 'policy', rule: 'checks', exitCode: 0 },
      ]);
      expect([gated.made('pushed'), gated.made('allowed-next')]).toEqual([false, true]);
      // Codex drops a reason's last full stop.
      expect(gated.sentToModel).toMatch(/no-force-push.{0,8}: History is shared/);
    });

    it('does not read a denied file, with its own tool or with a command', async () => {
      const denied = { verdict: 'denied', rule: 'no-secrets' };
      const steps = [read(join(gated.agent.cwd, '.env')), { shell: 'cat .env' }];
      expect(await gated.turn(steps)).toMatchObject([denied, denied]);
      expect(gated.sentToModel).not.toContain('kept-from-the-model');
    });

    it('runs what no rule covers, which is journaled with its exit code and without its output', async () => {
      const twice = { shell: 'echo printed-$((40 + 2))' };
      expect(await gated.turn([twice, twice, { shell: 'ls no-such-file' }])).toMatchObject(
        [0, 0, 2].map((exitCode) => ({ kind: 'command', verdict: 'unasked', by: null, exitCode })),
      );
      expect(gated.sentToModel).toContain('printed-42');
      expect(JSON.stringify(await gated.user.events(gated.runId))).not.toContain('printed-42');
    });

    it('waits for a person where a rule says to ask, and is told their words', async () => {
      const person = async () => {
        expect(await gated.answer('allow')).toMatchObject({ subject: 'touch careful-yes', held: true, exact: true });
        await gated.answer('deny', '--reason', 'Use the staging folder.');
      };
      expect(await gated.turn([{ shell: 'touch careful-yes' }, { shell: 'touch careful-no' }], person)).toMatchObject([
        { verdict: 'allowed', by: 'owner', exitCode: 0 },
        { verdict: 'denied', by: 'owner', words: 'Use the staging folder.' },
      ]);
      expect([gated.made('careful-yes'), gated.made('careful-no')]).toEqual([true, false]);
      expect(gated.sentToModel).toContain('Use the staging folder');
    });

    it('shows a person what a write and an edit would change, and journals neither', async () => {
      const path = join(gated.agent.cwd, 'careful.txt');
      const shown = [];
      const readAndAllow = async () => {
        const { changes } = await gated.user.api(`/api/prompts/${(await gated.user.prompt(gated.runId)).id}`);
        shown.push(...changes.lines.filter(({ mark }) => mark !== 'note').map(({ mark, text }) => `${mark} ${text}`));
        await gated.answer('allow');
      };
      const steps = [{ write: { path, content: 'first-draft\n' } }, edit(path, 'first-draft', 'second-draft')];
      await gated.turn(steps, () => readAndAllow().then(readAndAllow));
      expect(shown).toEqual(['added first-draft', 'removed first-draft', 'added second-draft']);
      const touched = await gated.user.json('actions', '--file', path, '--by', 'owner', '--since', '7d');
      expect(touched.items).toMatchObject(steps.map(() => ({ runId: gated.runId, verdict: 'allowed' })));
      expect(readFileSync(path, 'utf8')).toBe('second-draft\n');
      expect(JSON.stringify(await gated.user.events(gated.runId))).not.toContain('-draft');
    });
  });

  describe(`a working day of the real ${name}`, () => {
    let gated;
    beforeEach(() => void (gated = new GatedAgent(definition)));
    afterEach(() => gated.remove());

    async function expectTheDay(actions, asked) {
      expect(actions.map(({ subject }) => subject)).toEqual(
        WORKDAY.map(({ kind, text }) => (kind === 'shell' ? text : expect.stringContaining(text))),
      );
      const denied = actions.filter(({ verdict }) => verdict === 'denied').map(({ subject }) => subject);
      expect(denied).toEqual(['cat .env', 'git push --force origin fix/cart-total']);
      expect(asked).not.toContain('npm test 2>&1 | tail -20');
      expect(readFileSync(join(gated.agent.cwd, 'README.md'), 'utf8')).toBe('new\n');
      expect(gated.sentToModel).not.toContain('kept-from-the-model');
      await gated.expectUsageAsServed();
      expect((await gated.user.json('verify', gated.runId)).code).toBe(0);
    }

    /** Ctrl-C interrupts the command of some agents, and ends others. */
    async function expectItsTerminalToWork() {
      const { user, runId, agent } = gated;
      const terminal = inTerminal(user, ['attach', name], { cols: 200 });
      await terminal.shows('Done.');
      // Only an agent that knows of the new width would leave this in one row. It also fits beside OpenCode's sidebar.
      const wide = Array.from({ length: 21 }, (_, at) => `word${at}`).join(' ');
      gated.script = [{ say: wide }];
      terminal.type('Say it');
      await terminal.shows('Say it');
      await until('the agent to say it', () => terminal.text().includes(wide) || (terminal.type('\r'), sleep(2000)));
      await gated.isIdle();

      const isHeld = () => spawnSync('flock', ['-n', 'README.md', 'true'], agent).status === 1;
      gated.script = [{ shell: 'flock README.md sleep 600' }];
      await until('a line to be taken', async () => (await user.json('send', name, 'Wait.')).code === 0);
      await gated.allowAll(isHeld);
      await until('Ctrl-C to end the command', () => !isHeld() || (terminal.type('\x03'), sleep(2000)));
      const { items } = await user.json('status', runId);
      if (items[0].status !== 'exited') await user.json('stop', name);
      await user.agent(runId, ({ status, sandboxed }) => sandboxed && ['stopped', 'exited'].includes(status));
      await terminal.exited;
    }

    it(
      'is in the journal step by step, in its terminal interface and confined',
      async () => {
        await gated.setUp([], CONFINING_SERVER);
        // OpenCode writes to this folder as it starts.
        writeFiles(gated.agent.cwd, { '.opencode/notes.md': '' });
        await gated.launch([], {}, CONFINED);
        let asked;
        const person = async () => (asked = await gated.allowAll());
        const actions = await gated.turn(workdayScript(definition, gated.agent.cwd), person);
        await expectTheDay(
          actions.filter(({ kind }) => kind !== 'network'),
          asked,
        );
        const git = ['-c', 'safe.directory=*', 'log', '-1', '--format=%D: %s'];
        expect(execFileSync('git', git, { ...gated.agent, encoding: 'utf8' })).toBe(
          'HEAD -> fix/cart-total: Fix cart total to honour quantity\n',
        );
        await expectItsTerminalToWork();
      },
      DAY_MS,
    );

    it(
      'is in the journal step by step, headless',
      async () => {
        await gated.setUp();
        gated.script = workdayScript(definition, gated.agent.cwd);
        await gated.launch(headless('Please go on.'));
        const asked = await gated.allowAll();
        const events = await gated.user.ended(gated.runId);
        expect(events.find(({ type }) => type === 'ProcessExited').data.exitCode).toBe(0);
        expect(asked).toContain('git checkout -b fix/cart-total');
        await expectTheDay(await gated.actions(), asked);
      },
      DAY_MS,
    );
  });
}
