import { Injectable } from '@nestjs/common';
import { type AgentConfig, type Config, DEFAULT_CONFIG } from '#config/config';
import { readAside } from '#config/aside/read-aside';
import type { ConfigText, LaunchBody, Launched, Reloaded, StartBody } from '#contracts/api/http';
import type { LaunchManifest, ManifestAgent } from '#contracts/messages/common';
import type { Receipt } from '#contracts/messages/supervisor';
import type { Actor } from '#domain/actor';
import { type PlacementRequest, rankRunners, type RunnerView } from '#domain/placement';
import { configFoldersOf } from '#domain/grants';
import type { PlanRecord } from '#domain/run/model/plan';
import { isAgentAlive } from '#domain/projections/views/describe-status';
import type { AgentView } from '#domain/projections/views/views';
import { Refusal } from '#domain/refusals';
import type { Policies } from '#domain/run/model/events';
import type { SandboxConfig } from '#domain/sandbox/settings';
import { logFailure } from '#platform/retry';
import type { Caller } from '../auth/caller.js';
import { allPages } from '../shared/all-pages.js';
import { requestDeadline, BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { withTools } from './agent-tools.js';
import { agentFor, checkLaunchModes, confined, manifestFor } from './manifest.js';
import { limitsOf, spendingOf } from './spending.js';

type PlanFolders = Pick<PlanRecord, 'cwd' | 'isolation'>;

const SANDBOX_KEPT = "The sandbox stays on, since only the owner's token may turn it off.";

/** Starts runs and agents: chooses the config that the caller may use, the runner, and each agent's policy. */
@Injectable()
export class LaunchService {
  /** The configured agents that are being launched, which the projector cannot list yet. */
  private readonly starting = new Set<string>();

  constructor(
    private readonly backend: BackendService,
    private readonly config: GatewayConfig,
  ) {}

  async launch(caller: Caller, body: LaunchBody): Promise<Launched> {
    const config = await this.configFor(caller, body.config, body.sandbox);
    checkLaunchModes(body);
    return this.start(caller, body.command ? [agentFor(body.command)] : config.agents, config, body);
  }

  async launchConfigured(caller: Caller, id: string, another: boolean): Promise<Launched> {
    const config = this.config.current();
    const agent = config.agents.find((each) => each.id.toLowerCase() === id.toLowerCase());
    if (!agent) throw new Refusal('agent_unknown', "The server's config has no agent of that name.");
    if (another) return this.start(caller, [agent], config, undefined);
    const refusal = (why: string) =>
      new Refusal('agent_still_running', `That agent is ${why}, so no second one was started.`);
    if (this.starting.has(agent.id)) throw refusal('being started already');
    this.starting.add(agent.id);
    try {
      const copy = (await allPages((page) => this.backend.projector.agents(page))).find(
        (view) => isAgentAlive(view) && view.agentId === agent.id && view.cwd === (agent.cwd ?? view.cwd),
      );
      if (copy) throw refusal(`running already, in run ${copy.runId}`);
      return await this.start(caller, [agent], config, undefined);
    } finally {
      this.starting.delete(agent.id);
    }
  }

  /** Starts or restarts an agent of a run. If its runner has lost the launch spec, a new one is sent along. */
  async startAgain(
    type: 'Start' | 'Restart',
    caller: Caller,
    run: string,
    agentId: string,
    { launch: body, replaces }: StartBody = {},
  ): Promise<Receipt> {
    const command = { type, actor: caller.actor, agentId };
    const withNewSpec = async (lacking: Refusal) => {
      const { runnerId, agents, startedBy } = await this.backend.projector.status({ run });
      // The command would run under that run's policy, which may be looser than the server's.
      if (body?.command && caller.launches === 'tightened' && startedBy !== caller.name)
        throw new Refusal('launch_forbidden', 'This token may put a command only into a run that it launched.');
      const agent = agents.find((view) => view.agentId === agentId);
      const manifest = agent && (await this.manifestForOne(caller, runnerId, agent, body));
      if (!manifest) throw lacking;
      return this.backend.command(run, command, manifest);
    };
    if (replaces) return withNewSpec(new Refusal('agent_unknown'));
    return this.backend.command(run, command).catch((error: unknown) => {
      const refusal = Refusal.from(error);
      if (refusal?.code !== 'launch_spec_lost') throw error;
      return withNewSpec(refusal);
    });
  }

  async putUnder(config: Config, run: string, actor: Actor): Promise<Reloaded> {
    const { runId, runnerId, agents, plan } = await this.backend.projector.status({ run });
    const record = plan ? await this.backend.projector.plan({ run: runId }) : undefined;
    if (record?.submitter)
      return { runId, notices: [`It has the policy of run ${record.submitter.runId}, whose agent submitted it.`] };
    const { policies, notices } = await this.restrictionsFor(runnerId, agents, config, record);
    await this.backend.command(runId, { type: 'ReloadPolicy', actor, ...policies });
    return { runId, notices };
  }

  /** An agent's launch spec: from the caller's request if that may be used, and otherwise from the server's config. */
  private async manifestForOne(
    caller: Caller,
    runnerId: string,
    { agentId, cwd, sandboxed }: AgentView,
    body: LaunchBody | undefined,
  ): Promise<LaunchManifest | undefined> {
    const usesRequest = body && (Boolean(body.command) || caller.launches === 'anything');
    const config = usesRequest ? await this.configFor(caller, body.config, body.sandbox) : this.config.current();
    const agent = body?.command
      ? agentFor({ ...body.command, name: agentId })
      : config.agents.find(({ id }) => id === agentId);
    if (!agent) return undefined;
    const manifest = manifestFor([agent], config, usesRequest ? { ...body, once: false, pipes: undefined } : { cwd });
    // The run's policy may allow what it does only because the agent is confined.
    const sandbox = { ...config.sandbox, enabled: config.sandbox.enabled || sandboxed };
    const { agents } = await this.applyRepositories(runnerId, manifest.agents, { ...config, sandbox });
    return { ...manifest, agents };
  }

  /** Gives each agent its policy and its sandbox: the config's, as the file in its own folder restricts them. */
  async applyRepositories(runnerId: string, agents: readonly ManifestAgent[], config: Config, plan?: PlanFolders) {
    const { policies, sandboxes, planLimits, notices } = await this.restrictionsFor(runnerId, agents, config, plan);
    const settled = agents.map((agent) =>
      withTools(confined(agent, sandboxes.get(agent.cwd)), {
        ...config,
        plans: planLimits.get(agent.cwd) ?? config.plans,
      }),
    );
    return { policies, notices, agents: settled };
  }

  /** Only a runner can read a repository's file. */
  private async restrictionsFor(
    runnerId: string,
    agents: readonly { readonly agentId: string; readonly cwd: string }[],
    config: Config,
    plan?: PlanFolders,
  ) {
    const { policy } = config;
    const notices = [...config.notices];
    const tightened: Policies['tightened'][number][] = [];
    const sandboxes = new Map<string, SandboxConfig>();
    const planLimits = new Map<string, Config['plans']>();
    for (const cwd of new Set(agents.map((agent) => agent.cwd))) {
      let [own, sandbox] = [policy, config.sandbox];
      for (const folder of plan ? configFoldersOf(plan, cwd) : [cwd]) {
        const { file } = await this.backend.host(runnerId).repositoryConfig({ cwd: folder });
        if (!file) continue;
        const result = await readAside('tightenBy', file, own, 'repository');
        const narrowed = await readAside('narrowSandbox', file, sandbox, 'repository');
        notices.push(...result.notices, ...narrowed.notices);
        if (narrowed.sandbox.enabled && !sandbox.enabled) notices.push(`${file.path} turns the sandbox on.`);
        [own, sandbox] = [result.policy, narrowed.sandbox];
        if (config.mcp?.plans)
          planLimits.set(cwd, (await readAside('tightenPlanLimits', file, planLimits.get(cwd) ?? config.plans)).limits);
      }
      sandboxes.set(cwd, sandbox);
      if (own === policy) continue;
      for (const agent of agents) if (agent.cwd === cwd) tightened.push({ agentId: agent.agentId, policy: own });
    }
    return { policies: { policy, tightened }, sandboxes, planLimits, notices: [...new Set(notices)] };
  }

  /** `confines` is the request's own choice for or against the sandbox, which outranks the config's. */
  async configFor(caller: Caller, file: ConfigText | undefined, confines?: boolean): Promise<Config> {
    const config = await this.configOf(caller, file);
    const { notices } = config;
    const hidden = [...new Set([...config.sandbox.hidden, ...this.config.atStart.sandbox.hidden])];
    const sandbox = { ...config.sandbox, hidden, hasUntrustedVariables: caller.launches !== 'anything' };
    if (confines === false && sandbox.enabled && caller.launches !== 'anything')
      return { ...config, sandbox, notices: [...notices, SANDBOX_KEPT] };
    return { ...config, sandbox: { ...sandbox, enabled: confines ?? sandbox.enabled } };
  }

  /** The owner's config replaces the server's. Anyone else's can only tighten it. */
  private async configOf({ launches }: Caller, file: ConfigText | undefined): Promise<Config> {
    if (launches === 'anything') return file ? await readAside('config', file) : DEFAULT_CONFIG;
    if (launches !== 'tightened') throw new Refusal('launch_forbidden');
    const server = this.config.current();
    if (!file) return { ...server, agents: [], notices: [] };
    const { agents, secrets } = await readAside('config', file);
    const plans = await readAside('tightenPlanLimits', file, server.plans);
    const { policy, notices } = await readAside('tightenBy', file, server.policy, 'caller');
    const narrowed = await readAside('narrowSandbox', file, server.sandbox, 'caller');
    return {
      ...server,
      policy,
      sandbox: { ...narrowed.sandbox, hidden: [...server.sandbox.hidden, file.path] },
      notices: [...notices, ...narrowed.notices, ...plans.notices],
      plans: plans.limits,
      agents,
      secrets: [...server.secrets, ...secrets],
    };
  }

  /** The runners that answer. */
  async runners(): Promise<RunnerView[]> {
    const ids = await this.backend.discovery.runners.anyPresent();
    const skip = logFailure(this.backend.log, 'Asking a runner for its load');
    const views = await Promise.all(ids.map((id) => this.backend.host(id).describe({}).catch(skip)));
    return views.filter((view) => view !== undefined);
  }

  /** Calls `start` with the best runner that has room. `onlyRunner` rules out all others. */
  async onSomeRunner<Started>(
    need: PlacementRequest,
    onlyRunner: string | undefined,
    start: (runner: RunnerView) => Promise<Started>,
  ): Promise<Started> {
    const runners = (await this.runners()).filter(
      ({ runnerId }) => onlyRunner === undefined || runnerId === this.backend.hostOf(onlyRunner),
    );
    let refusal = new Refusal('runner_unavailable');
    for (const runner of rankRunners(runners, need)) {
      try {
        return await start(runner);
      } catch (error) {
        // Another launch filled this runner first. Nothing was started there, so the next runner can be tried.
        if (!(error instanceof Refusal) || error.code !== 'runners_full') throw error;
        refusal = error;
      }
    }
    throw refusal;
  }

  private async start(
    { actor }: Caller,
    agents: readonly AgentConfig[],
    config: Config,
    body: LaunchBody | undefined,
  ): Promise<Launched> {
    if (agents.length === 0)
      throw new Refusal('request_invalid', 'There is no command to run, and the config has no agents.');
    const spending = spendingOf(config, limitsOf(body, agents, config));
    const need = { agents: agents.length, labels: agents.flatMap(({ labels }) => labels), machine: body?.machine };
    return this.onSomeRunner(need, undefined, async ({ runnerId, machine, cwd }) => {
      const manifest = manifestFor(agents, config, body ?? { cwd });
      const { policies, notices, agents: own } = await this.applyRepositories(runnerId, manifest.agents, config);
      const plan = { ...manifest, agents: own };
      const request = { actor, runnerId, plan, policies, promptTimeoutMs: body?.promptTimeoutMs ?? null };
      const { runId } = await this.backend.supervisor.startRun({
        ...request,
        ...spending,
        expiresAt: requestDeadline(),
      });
      return { runId, runnerId, machine, agentIds: agents.map(({ id }) => id), notices };
    });
  }
}
