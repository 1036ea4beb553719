import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAnthropicModel } from '../../../../test/support/models/anthropic.js';
import { prepareClaude } from '../../../../test/support/real-agent.js';
import type { Step } from '../../../../test/support/scripted-model.js';
import { watch } from '../../../../test/support/watched.js';

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function start(script: Step[], { flags = [] as string[], trusted = true } = {}) {
  const model = await startAnthropicModel(script);
  const { argv, cwd, env, remove } = prepareClaude(model, { trusted });
  cleanUps.push(model.close, remove);
  const claude = await watch({ argv: [...argv, ...flags], cwd, env, adapter: 'claude' });
  cleanUps.push(claude.end);
  return { ...claude, made: (name: string) => existsSync(join(cwd, name)) };
}

it("answers the real Claude Code through its callback, and leaves the user's own settings in force", async () => {
  const tall = `cat > tall.txt <<'EOF'\n${Array.from({ length: 60 }, (_, line) => `line ${line}`).join('\n')}\nEOF`;
  const own = { hooks: { PermissionRequest: [{ hooks: [{ type: 'command', command: 'touch own-hook' }] }] } };
  const claude = await start([{ shell: 'touch denied' }, { shell: tall }, { say: 'All done.' }], {
    flags: ['--settings', JSON.stringify(own)],
    trusted: false,
  });
  expect(await claude.next()).toMatchObject({ kind: 'trust', exact: false });
  await claude.answer({ choice: 'allow' });
  await claude.until(() => claude.seen.activity === 'idle');
  expect(readFileSync(`/proc/${claude.agent.pid}/cmdline`, 'utf8')).not.toContain('127.0.0.1');
  await claude.send('Go on');

  expect(await claude.next()).toMatchObject({ kind: 'command', subject: 'touch denied', exact: true });
  await claude.until(() => claude.made('own-hook'));
  await claude.answer({ choice: 'deny' });
  expect(await claude.next()).toMatchObject({ subject: tall, exact: true, screenDisagrees: false });
  await claude.answer({ choice: 'allow' });
  await claude.shows('All done.');

  expect([claude.made('denied'), claude.made('tall.txt')]).toEqual([false, true]);
  expect(claude.seen.prompts).toHaveLength(3);
  expect(claude.agent.warnings).toEqual([]);
  await claude.agent.stop();
  expect(readdirSync(claude.privateDir)).toEqual([]);
});

it('answers it by key when its settings turn callbacks off', async () => {
  const claude = await start([{ shell: 'touch allowed' }, { shell: 'touch denied' }], {
    flags: ['--settings', '{"disableAllHooks":true}'],
  });
  await claude.until(() => claude.seen.activity === 'idle');
  await claude.send('Go on');
  expect(await claude.next()).toMatchObject({ subject: 'touch allowed', exact: true });
  await claude.answer({ choice: 'allow' });
  expect(await claude.next()).toMatchObject({ subject: 'touch denied', exact: true });
  await claude.answer({ choice: 'deny' });
  await claude.shows('Interrupted');
  expect([claude.made('allowed'), claude.made('denied')]).toEqual([true, false]);
});
