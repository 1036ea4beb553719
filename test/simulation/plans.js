import { LIFECYCLE_EVENTS } from '#domain/run/model/hook';
import { GRANTS } from '#domain/grants';
import { runIsolatedHook } from './gate-hooks.js';

/** One seed in this many runs a plan. */
export const PLAN_EVERY = 3;

const ISOLATION = { checkout: '/checkout', tree: '/tree' };

/** A graph of tasks, with limits short enough to be reached while the faults last. */
export function somePlan(chance) {
  const ids = [...'abcdef'].slice(0, chance.between(1, 6));
  const tasks = ids.map((id, at) => ({
    id,
    dependsOn: ids.slice(0, at).filter(() => chance.odds(0.3)),
    needs: chance.pick(['all', 'any']),
    grants: chance.pick([['read'], GRANTS]),
    retrySafe: chance.odds(0.5),
    kind: chance.pick(['command', 'command', 'interactive']),
    identity: id,
    kept: at === 0 && ids.length > 1 && chance.odds(0.1),
  }));
  for (const task of tasks.filter(({ dependsOn }) => dependsOn.length > 0 && chance.odds(0.6))) {
    task.sendBack = { to: chance.pick(task.dependsOn), times: chance.between(0, 2) };
  }
  for (const task of tasks) if (task.kind === 'interactive' && (task.sendBack || chance.odds(0.4))) task.review = true;
  if (tasks.length > 1 && tasks.at(-1).review) tasks.at(-1).added = 'verifier';
  for (const task of tasks.filter(({ kind }) => kind === 'interactive' && chance.odds(0.3)))
    task.assignment = { model: 'pinned', fallsBack: chance.odds(0.8) };
  const workers = chance.between(1, 3);
  const budget = {
    workers,
    requestedWorkers: workers,
    wallMs: chance.odds(0.25) ? chance.between(2000, 40_000) : 3_600_000,
    stallMs: 3000,
    retries: chance.between(0, 2),
    launches: chance.odds(0.15) ? chance.between(1, 4) : 200,
    ...(chance.odds(0.25) && { maxTokens: chance.between(50, 1000) }),
    ...(chance.odds(0.2) && { maxTokensPerTask: chance.between(50, 300) }),
  };
  const nowhere = { source: '/plan', cwd: '/', base: null, isolation: null, resumes: null };
  const onBranch = chance.odds(0.5) && { base: 'base', isolation: ISOLATION, delivery: { branch: 'asked' } };
  return { name: 'plan', description: '', hash: '', params: {}, budget, tasks, ...nowhere, ...onBranch };
}

export function someHooks(chance) {
  return [...LIFECYCLE_EVENTS, 'process_stop']
    .map((event, at) => ({ name: `${event} ${at}`, event, agent: at === 4 ? 'a' : null, argv: ['hook'], timeoutMs: 1 }))
    .filter(() => chance.odds(0.8));
}

/** The runner's ports for plans and hooks. Each takes its time, and may fail. */
export function planPorts(world, life) {
  const { chance, witness } = world;
  const within = (ms) => new Promise((resolve) => life.after(chance.between(0, ms), resolve));
  return {
    workspaces: {
      prepare: async () => '/outputs',
      writeBriefing: (_runId, _of, spec) => within(10).then(() => spec),
      changedFiles: async () => '',
      async saveOutput(_runId, taskId) {
        if (!life.dead) witness.plan.outputWritten(taskId);
        await within(10);
        if (world.faulty('ledger')) throw new Error('the disk failed');
      },
      async commit({ names: [name] }) {
        if (!life.dead) witness.plan.committed(name);
        await within(3000);
        if (world.faulty('ledger')) throw new Error('the disk failed');
        return { name, commit: 'commit', files: 0, added: 0, removed: 0, changes: [] };
      },
      resume() {},
      release() {},
    },
    runIsolatedHook: (hook) => runIsolatedHook(world, life, hook),
    async runHook({ payload }) {
      const returned = life.dead || witness.hooks.ran(payload, life);
      await within(chance.odds(0.2) ? 2000 : 20);
      returned();
      return { outcome: chance.pick(['succeeded', 'failed', 'timed_out']), exitCode: null, output: '' };
    },
  };
}
