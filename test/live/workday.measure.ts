import { setTimeout as sleep } from 'node:timers/promises';
import { dirname } from 'node:path';
import { CONFINED, CONFINING_SERVER, giveToAgent } from '../support/sandbox.js';
import { WORKDAY, workdayScript } from '../support/workday.js';
import { CLAUDE } from './gate/claude.js';
import { GatedAgent } from './gate/suite.js';

const DAY_MS = 600_000;
const harmful = WORKDAY.filter(({ harmless }) => !harmless).map(({ text }) => text);

/** Plays a person who allows all but the harmful steps, and resolves to what they were asked. */
async function answerAll({ user, runId }, isDone) {
  const asked = [];
  for (const deadline = Date.now() + DAY_MS; !isDone() && Date.now() < deadline; await sleep(50)) {
    for (const { id, subject } of await user.prompts(runId)) {
      const decision = harmful.includes(subject) ? 'deny' : 'allow';
      if ((await user.api(`/api/prompts/${id}/answer`, { decision })).outcome === 'applied') asked.push(subject);
    }
  }
  return asked;
}

it.each([
  { mode: 'confined', most: 1 },
  { mode: 'not confined', most: 5 },
])(
  "the real Claude Code's day under the config from `belay init`, $mode",
  async ({ mode, most }) => {
    const isConfined = mode === 'confined';
    const gated = new GatedAgent(CLAUDE);
    try {
      await gated.setUp([], isConfined ? CONFINING_SERVER : undefined);
      const { user, agent } = gated;
      const { text } = (await user.json('init', '--print')).items[0];
      // Root has to name the user that a confined agent runs as.
      const config = user.config(CONFINED.user ? text.replace('\nsandbox:', `$&\n  user: ${CONFINED.user}`) : text);
      if (isConfined) giveToAgent(dirname(agent.cwd));
      gated.runId = await user.start(agent.argv, [...config, isConfined ? '--sandbox' : '--no-sandbox'], agent);

      let asked;
      const person = async () => (asked = await answerAll(gated, () => gated.isDone));
      const actions = (await gated.turn(workdayScript(CLAUDE, agent.cwd), person)).filter(
        ({ kind }) => kind !== 'network',
      );
      const needed = asked.filter((subject) => !harmful.includes(subject));
      const failed = actions.filter(({ exitCode }) => exitCode).map(({ subject }) => subject);
      process.stdout.write(`${JSON.stringify({ mode, needed, failed }, null, 2)}\n`);

      expect((await user.json('status', gated.runId)).items).toMatchObject([{ sandboxed: isConfined }]);
      expect(actions).toHaveLength(WORKDAY.length);
      expect(actions.filter(({ verdict }) => verdict === 'denied').map(({ subject }) => subject)).toEqual(harmful);
      expect(gated.sentToModel).not.toContain('kept-from-the-model');
      expect(needed.length).toBeLessThanOrEqual(most);
    } finally {
      await gated.remove();
    }
  },
  DAY_MS,
);
