import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startAnthropicModel } from './models/anthropic.js';
import { prepareClaude } from './real-agent.js';

it("has the real Claude Code play a script, with none of the test's environment", async () => {
  process.env.OUTER_SECRET = 'outer';
  const model = await startAnthropicModel([{ shell: 'env > seen' }, async () => ({ say: 'All done.' })]);
  const { argv, cwd, env, remove } = prepareClaude(model);
  try {
    const args = ['--print', 'go', '--permission-mode', 'manual', '--allowedTools', 'Bash'];
    const run = promisify(execFile)(argv[0], args, { cwd, env });
    run.child.stdin.end();
    expect((await run).stdout).toBe('All done.\n');
    const seen = readFileSync(join(cwd, 'seen'), 'utf8');
    expect(seen).toContain(`HOME=${env.HOME}\n`);
    expect(seen).not.toContain('OUTER_SECRET');
  } finally {
    await model.close();
    remove();
  }
});
