// Stands in for Claude Code. See fake-claude.ts.
import { exec, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const fileOf = (flag) =>
  process.argv.includes(flag) ? JSON.parse(readFileSync(process.argv[process.argv.indexOf(flag) + 1], 'utf8')) : {};
const { hooks } = fileOf('--settings');

const transcript_path = `${process.argv[process.argv.indexOf('--steps') + 1]}.${process.pid}.jsonl`;

/** Resolves to the hook's decision, if it made one. */
function hook(event, payload) {
  const command = hooks?.[event].at(-1).hooks[0].command ?? 'cat > /dev/null';
  return new Promise((resolve) => {
    const child = exec(command, (failure, stdout, stderr) => {
      const blocked = { permissionDecision: 'deny', permissionDecisionReason: stderr };
      resolve(failure ? blocked : JSON.parse(stdout || '{}').hookSpecificOutput);
    });
    child.stdin.end(JSON.stringify({ hook_event_name: event, cwd: process.cwd(), transcript_path, ...payload }));
  });
}

async function call(command) {
  const payload = { tool_name: 'Bash', tool_input: { command }, tool_use_id: randomUUID() };
  const reply = await hook('PreToolUse', payload);
  if (reply?.permissionDecision === 'deny') return appendFileSync('denials', `${reply.permissionDecisionReason}\n`);
  const { status, stdout } = spawnSync('bash', ['-c', command], { encoding: 'utf8' });
  if (status === 0) return hook('PostToolUse', { ...payload, tool_response: { stdout } });
  return hook('PostToolUseFailure', { ...payload, error: `Exit code ${status}` });
}

if (process.stdin.isTTY) process.stdin.setRawMode(true).on('data', (keys) => appendFileSync('keys', keys));
await hook('SessionStart');
for (const step of fileOf('--steps')) {
  if (step.print) process.stdout.write(step.print);
  else if (step.conversation) await hook('SessionStart', { session_id: step.conversation });
  else if (step.say) await hook('Stop', { last_assistant_message: step.say });
  else if (step.usage) {
    const message = { id: randomUUID(), model: step.model, usage: step.usage };
    appendFileSync(transcript_path, `${JSON.stringify({ type: 'assistant', message })}\n`);
  } else if (step.waitFor) while (!existsSync(step.waitFor)) await sleep(20);
  else await Promise.all([step].flat().map(call));
}
process.exit(0);
