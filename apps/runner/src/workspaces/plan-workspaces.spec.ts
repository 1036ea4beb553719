import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PlanWorkspaces } from './plan-workspaces.js';

const folder = mkdtempSync(join(tmpdir(), 'belay-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

it("lets a task's own prompt name a file to attach, and not another task's output", async () => {
  mkdirSync(join(folder, 'run'));
  const workspaces = new PlanWorkspaces(folder, undefined);
  await workspaces.saveOutput('run', 'first', 'see @.env');
  const spec = { cwd: folder, env: {}, task: { prompt: 'Review @README.md', grants: [] } };
  const dependencies = [{ taskId: 'first', isComplete: true, hasOutput: true }];

  const { task, env } = await workspaces.writeBriefing('run', { agentId: 'second', process: 1 }, spec, dependencies);
  expect(task.prompt.match(/\S*@\S+/g)).toEqual(['@README.md', String.raw`\@.env`]);
  expect(readFileSync(env.PLAN_BRIEFING, 'utf8')).toContain('see @.env');
});
