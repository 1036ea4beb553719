import type { AdapterName } from '#agents/registry';
import { commandToResume, type NotResumed } from '#agents/resume';
import { foldArchive } from '#archive/archive';
import type { LaunchBody } from '#contracts/api/http';
import { isAgentAlive } from '#domain/projections/views/describe-status';
import type { AgentView } from '#domain/projections/views/views';
import { displayLine } from '#domain/redaction/display';
import { Refusal } from '#domain/refusals';
import { Failure } from '#platform/failure';
import { pollUntil } from '#platform/retry';
import { openArchive } from '../../client/archive/open-archive.js';
import { screenOf } from '../../client/archive/screen-of.js';
import { optional } from '../../client/best-effort.js';
import { sharedGateway } from '../../client/choose-server.js';
import type { Gateway } from '../../client/gateway.js';
import { launchBody } from '../../client/launch-body.js';
import type { Settings } from '../../client/settings.js';
import { printNotice, printResult } from '../../output/print.js';
import type { RunFlag } from './find-agent.js';

/** An older run is named with --run. */
const RUNS_SEARCHED = 200;
const OPEN_WAIT = { what: 'waiting for the agent to open its conversation', forMs: 20_000, everyMs: 100 };
const LAST_WORDS_CHARS = 300;

const WHY_NOT: Readonly<Record<Exclude<NotResumed, 'unsupported'>, string>> = {
  wrapped: 'Its command starts it from a script, to which Belay cannot add flags.',
  headless: 'It was a headless job, which needs a new message.',
  hidden: 'The journal does not hold all of its command.',
};

interface Earlier {
  readonly agent: AgentView;
  readonly isRunLive: boolean;
}

/** Launches an agent so that it continues its last conversation: in its run if that is live, and else in a new one. */
export async function resumeAgent(settings: Settings, name: string, given: readonly string[], flags: RunFlag) {
  const own = launchBody(settings);
  const gateway = await sharedGateway(settings, own.config);
  const earlier = await findEarlier(gateway, name, flags);
  const { runId: resumes, agentId, conversationId, cwd } = earlier.agent;
  const launch = await launchFor(earlier.agent, given, own);
  const started = earlier.isRunLive
    ? await gateway.post('/api/runs/{run}/agents/{agent}/start', {
        run: resumes,
        agent: agentId,
        body: { launch, replaces: true },
      })
    : await gateway.post('/api/runs', { body: launch });
  if ('notices' in started) started.notices.forEach(printNotice);
  const { runId } = started;
  await checkOpened(settings, gateway, runId, agentId);
  const policy = earlier.isRunLive
    ? ''
    : ` Its policy is ${own.config ? `that of ${own.config.path}` : 'the default'}.`;
  printResult(
    settings.json,
    { runId, agentId, conversationId, resumes },
    `Resumed ${agentId} in ${cwd}, as run ${runId}.${policy}`,
    `See it with: belay attach ${agentId} --run ${runId}`,
  );
}

/**
 * The newest agent of that name that has held a conversation. One in this folder comes before any other. Its command
 * will run with the caller's variables, so another person's run must be named.
 */
async function findEarlier(gateway: Gateway, name: string, { run }: RunFlag): Promise<Earlier> {
  const isNamed = (agentId: string) => agentId.toLowerCase() === name.toLowerCase();
  const listed = run === undefined ? await gateway.get('/api/runs', { query: { limit: RUNS_SEARCHED } }) : [];
  const me = await gateway.get('/api/me');
  const own = listed.filter(({ startedBy, plan }) => startedBy === me.name && !plan);
  const runs = run ?? own.filter(({ agentIds }) => agentIds.some(isNamed)).map(({ runId }) => runId);
  const found: Earlier[] = [];
  for (const each of [runs].flat()) {
    const reading = gateway.get('/api/runs/{run}', { run: each });
    const status = await (run === undefined ? reading.catch(optional('Reading a run')) : reading);
    const agent = status?.agents.find(({ agentId }) => isNamed(agentId));
    if (status?.plan) throw new Refusal('task_of_plan');
    if (agent) found.push({ agent, isRunLive: status?.status === 'live' });
    if (agent?.conversationId && agent.cwd === process.cwd()) break;
  }
  const here = found.filter(({ agent }) => agent.cwd === process.cwd());
  const chosen =
    (here.length > 0 ? here : found).find(({ agent }) => agent.conversationId ?? isAgentAlive(agent)) ??
    here[0] ??
    found[0];
  if (!chosen)
    throw new Refusal(
      'agent_unknown',
      `No recent run of yours has an agent ${name}. \`belay runs\` lists the runs, and --run names one.`,
    );
  if (isAgentAlive(chosen.agent))
    throw new Refusal(
      'agent_still_running',
      `${name} is running in run ${chosen.agent.runId}. Attach to it, or name another run with --run.`,
    );
  return chosen;
}

async function launchFor(agent: AgentView, given: readonly string[], own: LaunchBody): Promise<LaunchBody> {
  const { agentId, adapter, conversationId, cwd, sandboxed } = agent;
  const config = own.config && (await import('#config/read-config')).readConfig(own.config.text, own.config.path);
  const configured = config?.agents.find((each) => each.id === agentId && each.adapter === adapter);
  const origin = given.length > 0 ? { given } : configured ? { earlier: configured.argv } : { shown: agent.command };
  const argv = await commandToResume(adapter, conversationId ?? '', origin);
  const cannot = (why: string) => new Failure('not_resumable', `${agentId} cannot be resumed. ${why}`);
  if (argv === 'unsupported') throw cannot('Belay resumes only Claude Code, Codex, Gemini CLI and OpenCode.');
  if (!conversationId)
    throw cannot("It has not named a conversation to Belay. Use `belay run` with the agent's own way to resume.");
  if (typeof argv === 'string')
    throw cannot(`${WHY_NOT[argv]} Give the command: belay start ${agentId} --resume -- ${adapter} ...`);
  const command = { argv, name: agentId, adapter: adapter as AdapterName, labels: configured?.labels };
  // An agent that was confined stays so, and has its conversations in its private home.
  return { ...own, command, cwd, env: { ...own.env, ...configured?.env }, ...(sandboxed && { sandbox: true }) };
}

/** Only the agent knows whether it still has the conversation, and one that does not exits at once. */
async function checkOpened(settings: Settings, gateway: Gateway, run: string, agentId: string): Promise<void> {
  const agent = await pollUntil(async () => {
    const view = (await gateway.get('/api/runs/{run}', { run })).agents.find((each) => each.agentId === agentId);
    return view && (!isAgentAlive(view) || view.status === 'waiting' || view.activity === 'idle') && view;
  }, OPEN_WAIT);
  if (!agent || isAgentAlive(agent) || agent.exitCode === 0) return;
  const screen = await lastScreen(settings, run, agentId).catch(optional('Reading its screen'));
  const words = displayLine((screen ?? '').replaceAll(/\s+/g, ' ').trim().slice(-LAST_WORDS_CHARS), LAST_WORDS_CHARS);
  throw new Failure(
    'not_resumable',
    `${agentId} was started as run ${run}, and failed at once. Its last words: ${words || 'none'}`,
  );
}

async function lastScreen(settings: Settings, runId: string, agentId: string): Promise<string> {
  const archive = await openArchive(settings, runId);
  return screenOf(archive, await foldArchive(archive), agentId, Infinity);
}
