import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, until } from '../support/belay.js';
import { CONFINED, CONFINING_SERVER } from '../support/sandbox.js';
import { CLAUDE } from './gate/claude.js';
import { CODEX } from './gate/codex.js';
import { GEMINI } from './gate/gemini.js';
import { OPENCODE } from './gate/opencode.js';
import { GatedAgent, PUSH, RULES } from './gate/suite.js';

/** With RESUME_ALL set, each agent is tried both ways. */
const CASES = process.env.RESUME_ALL
  ? [CLAUDE, CODEX, GEMINI, OPENCODE].flatMap((agent) => [true, false].map((confined) => ({ ...agent, confined })))
  : [{ ...CLAUDE, confined: true }];

let gated;
afterEach(() => gated.remove());

it.each(CASES)(
  'continues the conversation of the real $name after a reboot (confined: $confined)',
  async (definition) => {
    const { name, confined } = definition;
    const { user } = (gated = new GatedAgent(definition));
    const server = confined ? CONFINING_SERVER : {};
    await gated.setUp([], server);
    await gated.launch([], {}, confined ? CONFINED : undefined);
    await gated.turn([{ shell: 'touch allowed-heliotrope' }]);
    const { pid, conversationId } = await user.agent(gated.runId, (agent) => agent.conversationId);
    const config = user.config({
      policies: { rules: RULES },
      sandbox: confined ? { ...CONFINED, enabled: false } : undefined,
    });
    const resume = () => user.belay(['start', name, '--resume', '--json', ...config], { env: gated.agent.env });
    expect((await resume()).error).toBe('agent_still_running');

    const parent = Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')[1]);
    for (const each of new Set([user.server.child.pid, parent, -pid])) process.kill(each, 'SIGKILL');
    await until('the agent to be gone', () => !isAlive(pid) && !isAlive(user.server.child.pid));
    await user.up([], server);
    const { items } = await resume();
    expect(items).toMatchObject([{ agentId: name, conversationId, resumes: gated.runId }]);
    gated.runId = items[0].runId;
    gated.model.requests.length = 0;
    expect(await gated.turn([{ shell: PUSH }])).toMatchObject([{ verdict: 'denied', rule: 'no-force-push' }]);
    expect(gated.sentToModel).toContain('heliotrope');
    await user.agent(gated.runId, ({ sandboxed }) => sandboxed === confined);
    if (confined || name !== 'claude') return;

    await user.json('stop', name);
    expect((await resume()).items).toMatchObject([{ runId: gated.runId, conversationId }]);
    await user.json('stop', name);
    rmSync(join(gated.agent.env.HOME, '.claude/projects'), { recursive: true });
    expect((await resume()).items[0].error.message).toContain('No conversation found');
  },
);
