import { Injectable } from '@nestjs/common';
import { type AgentConfig, type Config, DEFAULT_CONFIG } from '#config/config';
import { readConfig } from '#config/read-config';
import { tightenBy, tightenPlanLimits } from '#config/repository-config';
import type { ConfigText, LaunchBody, Launched, Reloaded } from '#contracts/api/http';
import type { LaunchManifest } from '#contracts/messages/common';
import type { Receipt } from '#contracts/messages/supervisor';
import { type PlacementRequest, rankRunners, type RunnerView } from '#domain/placement';
import { configFoldersOf } from '#domain/grants';
import type { PlanRecord } from '#domain/run/model/plan';
import { Refusal } from '#domain/refusals';
import type { Policies } from '#domain/run/model/events';
import { logFailure } from '#platform/retry';
import type { Caller } from '../auth/caller.js';
import { requestDeadline, BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { agentFor, checkLaunchModes, manifestFor } from './manifest.js';

/** Starts runs and agents: chooses the config that the caller may use, the runner, and each agent's policy. */
@Injectable()
export class LaunchService {
  constructor(
    private readonly backend: BackendService,
    private readonly config: GatewayConfig,
  ) {}

  launch(caller: Caller, body: LaunchBody): Promise<Launched> {
    const config = this.configFor(caller, body.config);
    checkLaunchModes(body);
    return this.start(caller, body.command ? [agentFor(body.command)] : config.agents, config, body);
  }

  launchConfigured(caller: Caller, id: string): Promise<Launched> {
    const config = this.config.current();
    const agent = config.agents.find((each) => each.id.toLowerCase() === id.toLowerCase());
    if (!agent) throw new Refusal('agent_unknown', "The server's config has no agent of that name.");
    return this.start(caller, [agent], config, undefined);
  }

  /** Starts or restarts an agent of a run. If its runner has lost the launch spec, a new one is sent along. */
  async startAgain(
    type: 'Start' | 'Restart',
    caller: Caller,
    run: string,
    agentId: string,
    body: LaunchBody | undefined,
  ): Promise<Receipt> {
    const command = { type, actor: caller.actor, agentId };
    try {
      return await this.backend.command(run, command);
    } catch (error) {
      if (Refusal.from(error)?.code !== 'launch_spec_lost') throw error;
      const { agents, startedBy } = await this.backend.projector.status({ run });
      // The command would run under that run's policy, which may be looser than the server's.
      if (body?.command && caller.launches === 'tightened' && startedBy !== caller.name)
        throw new Refusal('launch_forbidden', 'This token may put a command only into a run that it launched.');
      const agent = agents.find((view) => view.agentId === agentId);
      const manifest = agent && this.manifestForOne(caller, agentId, agent.cwd, body);
      if (!manifest) throw error;
      return this.backend.command(run, command, manifest);
    }
  }

  async reloadPolicy(caller: Caller, run: string, file: ConfigText): Promise<Reloaded> {
    const { runId, runnerId, agents, plan } = await this.backend.projector.status({ run });
    const record = plan ? await this.backend.projector.plan({ run: runId }) : undefined;
    const { policies, notices } = await this.policiesFor(runnerId, agents, this.configFor(caller, file), record);
    await this.backend.command(runId, { type: 'ReloadPolicy', actor: caller.actor, ...policies });
    return { runId, notices };
  }

  /** An agent's launch spec: from the caller's request if that may be used, and otherwise from the server's config. */
  private manifestForOne(
    caller: Caller,
    agentId: string,
    cwd: string,
    body: LaunchBody | undefined,
  ): LaunchManifest | undefined {
    const usesRequest = body && (Boolean(body.command) || caller.launches === 'anything');
    const config = usesRequest ? this.configFor(caller, body.config) : this.config.current();
    const agent = body?.command
      ? agentFor({ ...body.command, name: agentId })
      : config.agents.find(({ id }) => id === agentId);
    return agent && manifestFor([agent], config, usesRequest ? { ...body, once: false, pipes: undefined } : { cwd });
  }

  /** The config's policy, tightened for each agent by the file in its own folder, which only its runner can read. */
  async policiesFor(
    runnerId: string,
    agents: readonly { readonly agentId: string; readonly cwd: string }[],
    config: Config,
    plan?: Pick<PlanRecord, 'cwd' | 'isolation'>,
  ) {
    const { policy } = config;
    const notices = [...config.notices];
    const tightened: Policies['tightened'][number][] = [];
    for (const cwd of new Set(agents.map((agent) => agent.cwd))) {
      let own = policy;
      for (const folder of plan ? configFoldersOf(plan, cwd) : [cwd]) {
        const { file } = await this.backend.host(runnerId).repositoryConfig({ cwd: folder });
        if (!file) continue;
        const result = tightenBy(file, own, 'repository');
        notices.push(...result.notices);
        own = result.policy;
      }
      if (own === policy) continue;
      for (const agent of agents) if (agent.cwd === cwd) tightened.push({ agentId: agent.agentId, policy: own });
    }
    return { policies: { policy, tightened }, notices: [...new Set(notices)] };
  }

  /** The owner's config replaces the server's. Anyone else's can only tighten it. */
  configFor({ launches }: Caller, file: ConfigText | undefined): Config {
    if (launches === 'anything') return file ? readConfig(file.text, file.path, { isLocal: false }) : DEFAULT_CONFIG;
    if (launches !== 'tightened') throw new Refusal('launch_forbidden');
    const server = this.config.current();
    if (!file) return { ...server, agents: [], notices: [] };
    const { agents, secrets } = readConfig(file.text, file.path, { isLocal: false });
    const plans = tightenPlanLimits(file, server.plans);
    const { policy, notices } = tightenBy(file, server.policy, 'caller');
    return {
      ...server,
      policy,
      notices: [...notices, ...plans.notices],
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
    const need = { agents: agents.length, labels: agents.flatMap(({ labels }) => labels), machine: body?.machine };
    return this.onSomeRunner(need, undefined, async ({ runnerId, machine, cwd }) => {
      const manifest = manifestFor(agents, config, body ?? { cwd });
      const { policies, notices } = await this.policiesFor(runnerId, manifest.agents, config);
      const request = { actor, runnerId, plan: manifest, policies, promptTimeoutMs: body?.promptTimeoutMs ?? null };
      const { runId } = await this.backend.supervisor.startRun({ ...request, expiresAt: requestDeadline() });
      return { runId, runnerId, machine, agentIds: agents.map(({ id }) => id), notices };
    });
  }
}
