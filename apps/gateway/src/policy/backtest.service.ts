import { setImmediate as letOthersRun } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Config } from '#config/config';
import { readAside } from '#config/aside/read-aside';
import type { Backtest } from '#contracts/api/policy';
import { pathsNeeded } from '#domain/policy/paths-needed';
import type { Policy } from '#domain/policy/policy';
import type { RememberedRule } from '#domain/policy/remembered-rule';
import { type PastPrompt, PastPrompts } from '#domain/projections/past-prompts';
import type { Projection } from '#domain/projections/projection';
import { refusalOf } from '#messaging/rpc/microservice';
import { judgeAgain, policyAt } from '#domain/trials/backtest';
import { ignoringErrors } from '#platform/errors';
import { BackendService } from '../shared/backend.service.js';
import { GatewayConfig } from '../shared/gateway-config.js';
import { readRun } from './read-run.js';

const RUNS_MAX = 20;
const REQUESTS_MAX = 2000;
const VERDICTS_MAX = 200;

/** Tries a policy on the newest requests in the journal. */
@Injectable()
export class BacktestService {
  constructor(
    private readonly backend: BackendService,
    private readonly config: GatewayConfig,
  ) {}

  async backtest(draft: Config): Promise<Backtest> {
    const notices = [...draft.notices];
    const found: Backtest['verdicts'][number][] = [];
    const stored = await this.backend.supervisor.projectRules({}).catch((error: unknown) => {
      notices.push(`The rules remembered for projects were left out. ${refusalOf(error, this.backend.log).message}`);
      return [];
    });
    let [judged, runs] = [0, 0];
    for (const { runId, runnerId } of await this.backend.projector.runs({ limit: RUNS_MAX })) {
      if (judged === REQUESTS_MAX) break;
      try {
        const past = new PastPrompts();
        await readRun(this.backend, runId, [past]);
        const prompts = past.all.reverse().slice(0, REQUESTS_MAX - judged);
        found.push(
          ...(await this.judgeAll(prompts, runnerId, draft.policy, stored)).map((each) => ({ runId, ...each })),
        );
        judged += prompts.length;
        runs++;
      } catch (error) {
        notices.push(`Run ${runId} was left out. ${refusalOf(error, this.backend.log).message}`);
      }
    }
    const changed = found.filter((each) => each.changed);
    const verdicts = [...changed, ...found.filter((each) => !each.changed)].slice(0, VERDICTS_MAX);
    return { notices, judged, runs, changes: changed.length, verdicts, live: await this.liveRuns() };
  }

  private async judgeAll(
    prompts: readonly PastPrompt[],
    runnerId: string,
    draft: Policy,
    stored: readonly RememberedRule[],
  ) {
    const host = this.backend.host(runnerId);
    const tighten = async (cwd: string, policy: Policy) => {
      const { file } = await host.repositoryConfig({ cwd });
      return file ? (await readAside('tightenBy', file, policy, 'repository')).policy : policy;
    };
    const policies = new Map<string, Policy>();
    const found = [];
    for (const prompt of prompts) {
      const policy = policies.get(prompt.agentId) ?? (await policyAt(prompt, draft, tighten));
      policies.set(prompt.agentId, policy);
      const resolved = await host.paths({ cwd: prompt.cwd, paths: pathsNeeded(prompt.question) });
      found.push(judgeAgain({ prompt, policy, resolved }, stored));
      // With all services in one process nothing above waits for I/O, and live prompts must not wait for this.
      await letOthersRun();
    }
    return found.filter((each) => each !== undefined);
  }

  /** A run may have been launched with another config, so it is compared with the file as that now stands. */
  private async liveRuns(): Promise<Backtest['live']> {
    const configured = ignoringErrors(() => JSON.parse(JSON.stringify(this.config.current().policy)) as unknown);
    const live = [];
    for (const { runId } of (await this.backend.projector.live({})).runs) {
      let policy: Policy | undefined;
      const latest: Projection = {
        handle({ type, data }) {
          if (type === 'RunStarted' || type === 'PolicyReloaded') ({ policy } = data);
        },
      };
      await readRun(this.backend, runId, [latest]);
      live.push({ runId, followsConfig: isDeepStrictEqual(policy, configured) });
    }
    return live;
  }
}
