import { describeError } from '#platform/errors';
import { findProgram } from '#platform/find-program';
import { packageFile } from '#platform/package-file';
import { serveCallbacks, type Callback } from '../common/callbacks/server.js';
import type { TaskDefinition } from '../common/definition.js';
import { textIn } from '../common/json.js';
import { LaunchRefused, type LaunchContext, type PrepareLaunch } from '../common/launch.js';
import { taskArguments } from '../common/task.js';
import { makeAgentAsk } from './asking.js';
import type { ClientSetup } from './messages.js';
import { ToolCalls } from './tool-calls.js';
import { turnIn } from './usage.js';

/** Long enough for `npx` to install the agent first. */
const START_WITHIN_MS = 60_000;

const ONLY_WHAT_IT_ASKS =
  'Over ACP, Belay judges only what the agent asks about. What it does without asking is recorded, but cannot be stopped, even by a deny.';

export const ACP_TASK: TaskDefinition = {
  firstMessage: (message) => [message],
  withholdingFlags: { edit: null, command: null },
};

/** Runs Belay's client in the terminal, which starts the agent and speaks to it over pipes. */
export const prepareAcp: PrepareLaunch = async (spec, context) => {
  try {
    findProgram(spec.argv[0] ?? '', spec.cwd, spec.env);
  } catch (cause) {
    throw new LaunchRefused(describeError(cause), { cause });
  }
  const asking = await makeAgentAsk(spec);
  const { ACP_MESSAGE, NODE_OPTIONS, ...env } = asking.env;
  const calls = new ToolCalls(spec.cwd, context);
  context.onClose(() => calls.reportAll());
  const setup: ClientSetup = {
    url: await serveCallbacks(context, (callback) => handle(callback, calls, context)),
    argv: asking.argv,
    env: NODE_OPTIONS === undefined ? {} : { NODE_OPTIONS },
    firstMessage: taskArguments(spec, ACP_TASK).at(-1) ?? textIn(ACP_MESSAGE?.trim()) ?? null,
    model: spec.task?.model ?? null,
    toolServer: await context.toolServer(),
    setsMode: asking.setsMode,
    startWithinMs: START_WITHIN_MS,
  };
  const file = await context.privateFile('acp.json', JSON.stringify(setup));
  return {
    argv: [process.execPath, packageFile('dist/bin/acp-client.js'), file],
    env,
    warnings: [...asking.warnings, ONLY_WHAT_IT_ASKS],
    hasChannel: true,
    reportsTurns: true,
    sendsTask: true,
  };
};

function handle(callback: Callback, calls: ToolCalls, { listener, usage }: LaunchContext): void {
  const { payload } = callback;
  switch (payload.type) {
    case 'request':
      return calls.requested(callback);
    case 'call':
      calls.updated(payload);
      break;
    case 'usage':
      usage.spent(turnIn(payload));
      break;
    case 'turn_started':
      listener.turnUnfinished();
      break;
    case 'turn_ended':
      calls.reportAll();
      if (payload.isFinished === true) listener.turnEnded(textIn(payload.message) ?? '');
      else listener.turnUnfinished();
  }
  callback.release();
}
