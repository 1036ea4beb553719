import { encodeEvent } from '#domain/run/model/envelope';
import { chain, GENESIS_HASH } from '#journal';
import { writeRun } from './long-run.js';

const DAYS = 90;
const WORDS = `account api auth billing cache cart client config core data email event export form gateway handler index
  invoice job layout login model order page parser payment query report route schema search server session store task
  test token user util view worker`.split(/\s+/);

/** Fills a journal with ended runs of made-up tool calls, over 90 days and 50 projects. The same for each call. */
export async function writeManyActions(journal, runs, actionsPerRun) {
  let seed = 1;
  const below = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
  const word = () => WORDS[below(WORDS.length)];
  const path = () => `src/${word()}/${word()}-${word()}.ts`;
  const calls = [
    (cwd) => ['read', 'Read', `${cwd}/${path()}`, null],
    (cwd) => ['edit', 'Edit', `${cwd}/${path()}`, 'workspace'],
    () => ['command', 'Bash', `npm test -- ${path()} --grep "${word()} ${word()}"`, 'tests'],
    () => ['command', 'Bash', `grep -rn ${word()}${word()} src/${word()} | head -${below(99)}`, null],
    () => ['command', 'Bash', `git commit -am "Fix the ${word()} of each ${word()} (#${below(9999)})"`, 'git'],
  ];
  const rare = [
    ['command', 'Bash', 'git push --force origin release', 'releases'],
    ['command', 'Bash', 'cat src/cart/order-view.ts', null],
  ];

  const model = [];
  const keep = async (_runId, { events }) => (model.push(...events.map(({ body }) => body)), 'appended');
  await writeRun({ append: keep }, 'model000', 0);
  const appends = [];
  for (let number = 0; number < runs; number++) {
    const [runId, cwd] = [`${number}`.padStart(8, 'r'), `/srv/project-${number % 50}`];
    const events = model.map((body) => JSON.parse(body.replaceAll('/srv/project', cwd)));
    const middle = Array.from({ length: actionsPerRun }, (_, count) => {
      const [kind, tool, subject, rule] = (number % 1000 === 0 && rare[count]) || calls[below(calls.length)](cwd);
      const call = { agentId: 'claude', process: 1, actionId: `${runId}-${count}` };
      const verdict = {
        gate: rule ? 'allowed' : 'unasked',
        proposedAction: rule ? 'allow' : 'ask',
        rule,
        reason: 'rule_match',
      };
      return [
        {
          type: 'ActionReported',
          data: { ...call, kind, tool, subject, summary: tool, toolCall: null, subagent: false, ...verdict },
        },
        { type: 'ActionEnded', data: { ...call, outcome: 'succeeded', exitCode: 0 } },
      ];
    });
    const exit = events.findIndex(({ type }) => type === 'ProcessExited');
    const startedAt = Date.now() - (1 - number / runs) * (DAYS - 1) * 86_400_000 - 3_600_000;
    const bodies = events
      .toSpliced(exit, 0, ...middle.flat())
      .map((event, index) => encodeEvent(event, { runId, seq: index + 1, id: 'id', at: startedAt + index * 2000 }));
    appends.push(journal.append(runId, { events: chain({ seq: 0, hash: GENESIS_HASH }, bodies), closes: true }));
    if (appends.length === 50) await Promise.all(appends.splice(0));
  }
  await Promise.all(appends);
}
