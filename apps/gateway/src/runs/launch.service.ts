import { Injectable } from '@nestjs/common';
import { type AgentConfig, type Config, DEFAULT_CONFIG } from '#config/config';
import { readConfig } from '#config/read-config';
import { tightenBy, tightenPlanLimits } from '#config/repository-config';
import type { ConfigText, LaunchBody, Launched } from '#contracts/api/http';
import type { LaunchManifest } from '#contracts/messages/common';
import { type PlacementRequest, rankRunners, type RunnerView } from '#domain/placement';
import { configFoldersOf } from '#domain/grants';
import type { PlanRecord } from '#domain/run/model/plan';
import { Refusal } from '#domain/refusals';
import type { Policies } from '#domain/run/model/events';
import type { Caller } from '../auth/auth.service.js';
import { requestDeadline, BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { agentFor, manifestFor } from './manifest.js';

/** Turns a caller's wish into a run: under which config, on which runner, and with which policy for each agent. */
@Injectable()
export class LaunchService {
  constructor(
    private readonly backend: BackendService,
    private readonly config: GatewayConfig,
  ) {}

  launch(caller: Caller, body: LaunchBody): Promise<Launched> {
    const config = this.configFor(caller, body.config);
    return this.start(caller, body.command ? [agentFor(body.command)] : config.agents, config, body);
  }

  launchConfigured(caller: Caller, id: string): Promise<Launched> {
    const config = this.config.currentConfig();
    const agent = config.agents.find((each) => each.id.toLowerCase() === id.toLowerCase());
    if (!agent) throw new Refusal('agent_unknown', "The server's config has no agent of that name.");
    return this.start(caller, [agent], config, undefined);
  }

  /** To launch one agent again, should its runner have forgotten how: as the caller says, or else as configured. */
  manifestForOne(
    caller: Caller,
    agentId: string,
    cwd: string,
    body: LaunchBody | undefined,
  ): LaunchManifest | undefined {
    const isOwn = body && (Boolean(body.command) || caller.launches === 'anything');
    const config = isOwn ? this.configFor(caller, body.config) : this.config.currentConfig();
    const agent = body?.command
      ? agentFor({ ...body.command, name: agentId })
      : config.agents.find(({ id }) => id === agentId);
    return agent && manifestFor([agent], config, isOwn ? body : { cwd });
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

  configFor({ launches }: Caller, file: ConfigText | undefined): Config {
    if (launches === 'anything') return file ? readConfig(file.text, file.path, { isLocal: false }) : DEFAULT_CONFIG;
    if (launches !== 'tightened') throw new Refusal('launch_forbidden');
    const server = this.config.currentConfig();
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
    const views = await Promise.all(
      ids.map((id) =>
        this.backend
          .host(id)
          .describe({})
          .catch(() => []),
      ),
    );
    return views.flat();
  }

  async onSomeRunner<Started>(
    need: PlacementRequest,
    only: string | undefined,
    start: (runner: RunnerView) => Promise<Started>,
  ): Promise<Started> {
    const runners = (await this.runners()).filter(
      ({ runnerId }) => only === undefined || runnerId === this.backend.hostOf(only),
    );
    let refusal = new Refusal('runner_unavailable');
    for (const runner of rankRunners(runners, need)) {
      try {
        return await start(runner);
      } catch (error) {
        // Another launch took its last place first, and nothing was started there.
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
      const plan = manifestFor(agents, config, body ?? { cwd });
      const { policies, notices } = await this.policiesFor(runnerId, plan.agents, config);
      const request = { actor, runnerId, plan, policies, promptTimeoutMs: body?.promptTimeoutMs ?? null };
      const { runId } = await this.backend.supervisor.startRun({ ...request, expiresAt: requestDeadline() });
      return { runId, runnerId, machine, agentIds: agents.map(({ id }) => id), notices };
    });
  }
}
