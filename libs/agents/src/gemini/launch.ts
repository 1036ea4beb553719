import { join } from 'node:path';
import type { LaunchSpec } from '#domain/launch';
import { serviceLog } from '#platform/log';
import { logFailure } from '#platform/retry';
import { relayTo, turnCallbackCommand } from '../common/callbacks/relay-command.js';
import { serveCallbacks } from '../common/callbacks/server.js';
import { CommandLine } from '../common/command-line.js';
import { textIn } from '../common/json.js';
import type { LaunchContext, PrepareLaunch } from '../common/launch.js';
import { DENIAL_MESSAGE } from '../common/questions.js';
import { endsWithTurn, lacksGrant } from '../common/task.js';
import { AGENT_NOT_NAMED, neverAsksButGatedWarning, neverAsksWarning, withoutChannel } from '../common/warnings.js';
import type { UsageFiles } from '../common/usage/usage-files.js';
import { withApprovalMode } from './approval-mode.js';
import { endingWith, hasShortFlag, runsNoModel } from './arguments.js';
import { addExtension, CHANNEL_VARIABLE, LAUNCH_VARIABLE, type Hook } from './extension.js';
import { worktreeTrustEnv } from './folder-trust.js';
import { GeminiGate } from './gate.js';
import { offerTools, type Offer } from './headless-offer.js';
import { whyHooksAreOff } from './hooks-off.js';
import { Settings } from './settings.js';
import { geminiTurn } from './transcript.js';
import { meterGemini } from './usage.js';

const log = serviceLog('runner');

const NO_HOME = "Belay adds its hook under ~/.gemini, and HOME is not set. Set it in the agent's environment.";

export const prepareGemini: PrepareLaunch = async (spec, context) => {
  const given = CommandLine.of(spec.argv, 'gemini');
  if (!given) return withoutChannel(spec, [], AGENT_NOT_NAMED);
  if (runsNoModel(given)) return { argv: spec.argv, env: spec.env, warnings: [], hasChannel: false, gate: 'unneeded' };
  const home = spec.env.GEMINI_CLI_HOME ?? spec.env.HOME;
  const settings = home ? await Settings.read(spec, join(home, '.gemini')) : undefined;
  const approval = withApprovalMode(given, textIn(settings?.usersOwn('general.defaultApprovalMode')));
  const { command, neverAsks } = approval;
  const trust =
    settings &&
    (await worktreeTrustEnv(spec, context, {
      variable: 'GEMINI_CLI_TRUSTED_FOLDERS_PATH',
      usualFile: join(settings.folder, 'trustedFolders.json'),
    }));
  const env = { ...spec.env, ...trust };
  const screenOnly = (why: string) => withoutChannel({ argv: command.argv, env }, neverAsks.map(neverAsksWarning), why);
  if (!settings) return screenOnly(NO_HOME);
  const whyOff = await whyHooksAreOff(given, spec, settings);
  if (whyOff) return screenOnly(whyOff);

  const server = await context.toolServer();
  const offer = context.headless ? await offerTools(approval, settings, spec.cwd, context, server?.name) : undefined;
  const meter = await meterGemini({ ...spec, env }, settings, context);
  const hooks = [...(await gateHooks(context, offer, meter.files)), ...(await taskHooks(spec, context))];
  const extensions = join(settings.folder, 'extensions');
  const needsSource = settings.get('security.allowedExtensions') !== undefined;
  const name = await addExtension(context, extensions, hooks, { needsSource, server }).catch(
    logFailure(log, "Adding Gemini's extension"),
  );
  if (!name) return screenOnly(`Belay could not add its hook to ${extensions}. Make that folder writable.`);
  // This flag turns off every extension that it does not name.
  const named = (given.flag('--extensions') ?? hasShortFlag(given, 'e')) ? [`--extensions=${name}`] : [];
  return {
    argv: endingWith(command, [...named, ...(offer?.flags ?? [])]),
    env: { ...meter.env, [LAUNCH_VARIABLE]: name, ...(server && { [CHANNEL_VARIABLE]: server.channel }) },
    isMetered: true,
    warnings: [...neverAsks.map(neverAsksButGatedWarning), ...(offer?.warnings ?? [])],
    reportsTurns: endsWithTurn(spec),
    hasChannel: true,
    gate: context.headless ? 'launch' : 'idle',
  };
};

async function gateHooks(context: LaunchContext, offer: Offer | undefined, files: UsageFiles): Promise<Hook[]> {
  const gate = new GeminiGate(context, offer);
  const url = await serveCallbacks(context, (callback) => {
    files.follow(callback.payload);
    gate.handle(callback);
  });
  const { blocking, reporting } = await relayTo(context, url);
  return [
    { event: 'BeforeTool', command: blocking },
    ...['SessionStart', 'Notification', 'AfterTool'].map((event) => ({ event, command: reporting })),
  ];
}

/** Hooks hold a task to its grants. Gemini's read-only mode cannot: it is for planning, and Gemini asks to leave it. */
async function taskHooks(spec: LaunchSpec, context: LaunchContext): Promise<Hook[]> {
  if (!endsWithTurn(spec)) return [];
  const command = await turnCallbackCommand(context, geminiTurn);
  const before = (tools: string, reply: object) => ({
    event: 'BeforeTool',
    matcher: `^(${tools})$`,
    command: `echo '${JSON.stringify(reply)}'`,
  });
  return [
    { event: 'BeforeAgent', command },
    { event: 'AfterAgent', command },
    ...(lacksGrant(spec, 'edit') ? [before('write_file|replace', { decision: 'deny', reason: DENIAL_MESSAGE })] : []),
    ...(lacksGrant(spec, 'command') ? [before('run_shell_command', { decision: 'ask' })] : []),
  ];
}
