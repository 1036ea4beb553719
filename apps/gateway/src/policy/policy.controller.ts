import { Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { readAside } from '#config/aside/read-aside';
import { RunAgentParams } from '#contracts/api/parameters';
import { CheckBody, CommandBody } from '#contracts/api/policy';
import { pathsNeeded } from '#domain/policy/paths-needed';
import { rulesOfProject } from '#domain/policy/remembered-rule';
import { Redactor } from '#domain/redaction/redactor';
import { Refusal } from '#domain/refusals';
import { sessionOf } from '#domain/run/model/state';
import { rememberedFor } from '#domain/run/prompts/judge-in-session';
import { checkCommand, questionAbout } from '#domain/trials/check-command';
import { AllowedFor } from '../auth/auth.decorator.js';
import { LaunchService } from '../runs/launch.service.js';
import { BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { Operation } from '../shared/operation.decorator.js';
import { readRun } from './read-run.js';

const AGENT = 'runs/:run/agents/:agent';

@Controller('api')
export class PolicyController {
  constructor(
    private readonly backend: BackendService,
    private readonly launches: LaunchService,
    private readonly config: GatewayConfig,
  ) {}

  @Get('policy')
  @AllowedFor('terminals')
  @Operation('policy_show', "The policy of the server's config, as its file now stands.")
  show() {
    const { policy, notices } = this.config.current();
    return { policy, notices };
  }

  @Get(`${AGENT}/policy`)
  @AllowedFor('terminals')
  @Operation('policy_showOfAgent', 'The policy that one agent is under.')
  async showOfAgent(@Param() params: RunAgentParams) {
    return { policy: (await this.find(params)).session.policy, notices: [] };
  }

  @Post('policy/check')
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation(
    'policy_check',
    "Judges a command by the server's config, the folder's own, and its project's remembered rules. It runs nothing.",
  )
  async check(@Body() { command, cwd }: CheckBody) {
    const config = this.config.current();
    const [runner] = await this.launches.runners();
    if (!runner) throw new Refusal('runner_unavailable');
    const folder = { cwd: cwd ?? runner.cwd };
    const { file, project } = await this.backend.host(runner.runnerId).repositoryConfig(folder);
    const { policy } = file ? await readAside('tightenBy', file, config.policy, 'repository') : config;
    const { sandbox } = file ? await readAside('narrowSandbox', file, config.sandbox, 'repository') : config;
    const resolved = await this.resolve(runner.runnerId, folder.cwd, command);
    const asker = { ...resolved, agentId: '', sandboxed: sandbox.enabled };
    // As in a run, a rule that cannot be read allows nothing.
    const remembered = rulesOfProject(await this.backend.supervisor.projectRules({}).catch(() => []), project);
    return checkCommand({ policy, remembered }, command, asker, new Redactor([]));
  }

  @Post(`${AGENT}/policy/check`)
  @HttpCode(200)
  @AllowedFor('operators')
  @Operation('policy_checkForAgent', 'Judges a command as for one agent, with its remembered rules. It runs nothing.')
  async checkForAgent(@Param() params: RunAgentParams, @Body() { command }: CommandBody) {
    const { run, session } = await this.find(params);
    const { agentId, cwd, sandboxed } = session.agent;
    const asker = { ...(await this.resolve(run.runnerId, cwd, command)), agentId, sandboxed };
    const rules = { policy: session.policy, remembered: rememberedFor(run, session) };
    // The config's secrets are not hidden in the caller's own text, or a guess at one could be confirmed.
    return checkCommand(rules, command, asker, new Redactor([]));
  }

  private resolve(runnerId: string, cwd: string, command: string) {
    return this.backend.host(runnerId).paths({ cwd, paths: pathsNeeded(questionAbout(command)) });
  }

  private async find({ run: name, agent }: RunAgentParams) {
    const run = await readRun(this.backend, await this.backend.runId(name));
    const session = sessionOf(run, agent);
    if (!session) throw new Refusal('agent_unknown', 'That run has no agent of that name.');
    return { run, session };
  }
}
