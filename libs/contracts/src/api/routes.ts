import type { Case } from '#archive/investigation';
import type { Story, StorySegment } from '#archive/story';
import type { RunChanges } from '#archive/changes';
import type { Report } from '#archive/verify-run';
import type { RunnerView } from '#domain/placement';
import type { LastWords } from '#domain/run/plans/last-words';
import type { PlanView } from '#domain/projections/views/plan-view';
import type { Statistics } from '#domain/projections/views/statistics';
import type { RunListing } from '#domain/projections/views/run-listing';
import type { AgentView, PromptView } from '#domain/projections/views/views';
import type { CheckedCommand } from '#domain/trials/check-command';
import type { InstallationReport } from '../messages/health.js';
import type { ActionsPage, EventsPage, RunStatus } from '../messages/projector.js';
import type { FoundActions, FoundUsage } from '../messages/search.js';
import type { Receipt } from '../messages/supervisor.js';
import type { BrowserSession, Me, NewToken, SignInLink, SignInProvider, SignInStart, TokenInfo } from './access.js';
import type * as Http from './http.js';
import type * as Policy from './policy.js';
import type {
  DaysQuery,
  StartConfiguredQuery,
  ListEventsQuery,
  ListRunsQuery,
  ReplayQuery,
  SearchActionsQuery,
  SegmentQuery,
  UsageQuery,
} from './parameters.js';
import type { RememberedRule } from '#domain/policy/remembered-rule';

/**
 * The HTTP API by method and path, from which clients are typed and the OpenAPI document takes its schemas. `id` is the
 * operation id: generated clients name their functions after it, so it never changes. A reply that is a string is sent
 * as text, and any other as JSON.
 */
export interface Routes {
  'GET /api/health': { id: 'monitoring_health'; reply: { status: 'ok' } };
  'GET /api/ready': { id: 'monitoring_ready'; reply: { status: 'ready' } };
  'GET /api/installation': { id: 'monitoring_report'; reply: InstallationReport };
  'GET /api/openapi.json': { id: 'monitoring_openApi'; reply: unknown };
  'GET /api/statistics': { id: 'monitoring_statistics'; query: DaysQuery; reply: Statistics };
  'GET /api/usage': { id: 'monitoring_usage'; query: UsageQuery; reply: FoundUsage };
  'GET /metrics': { id: 'monitoring_metrics'; reply: string };

  'GET /api/me': { id: 'access_me'; reply: Me };
  'POST /api/session': { id: 'access_openSession'; reply: BrowserSession };
  'POST /api/session/end': { id: 'access_endSession'; reply: Pick<Me, 'name'> };
  'POST /api/sign-in-links': { id: 'access_signInLink'; reply: SignInLink };
  'GET /api/sign-in': { id: 'access_signInProvider'; reply: SignInProvider };
  'POST /api/sign-in/start': { id: 'access_startSignIn'; reply: SignInStart };
  'POST /api/sign-in/finish': { id: 'access_finishSignIn'; body: Http.SignInBody; reply: BrowserSession };
  'GET /api/tokens': { id: 'access_tokens'; reply: readonly TokenInfo[] };
  'POST /api/tokens': { id: 'access_addToken'; body: Http.TokenBody; reply: NewToken };
  'POST /api/tokens/{name}/revoke': { id: 'access_revokeToken'; reply: Pick<TokenInfo, 'name'> };

  'GET /api/runs': { id: 'runs_list'; query: ListRunsQuery; reply: readonly RunListing[] };
  'POST /api/runs': { id: 'runs_launch'; body: Http.LaunchBody; reply: Http.Launched };
  'GET /api/runs/{run}': { id: 'runs_status'; reply: RunStatus };
  'POST /api/runs/{run}/end': { id: 'runs_end'; reply: Receipt };
  'POST /api/runs/{run}/abandon': { id: 'runs_abandon'; reply: Receipt };
  'POST /api/runs/{run}/thaw': { id: 'runs_thaw'; reply: Receipt };
  'POST /api/runs/{run}/policy': { id: 'runs_reloadPolicy'; body: Http.PolicyBody; reply: Http.Reloaded };

  'GET /api/agents': { id: 'agents_list'; reply: readonly AgentView[] };
  'GET /api/runners': { id: 'agents_runners'; reply: readonly Omit<RunnerView, 'cwd'>[] };
  'GET /api/configured-agents': { id: 'agents_configured'; reply: readonly Http.ConfiguredAgent[] };
  'POST /api/configured-agents/{agent}/start': {
    id: 'agents_startConfigured';
    query: StartConfiguredQuery;
    reply: Http.Launched;
  };
  'POST /api/runs/{run}/agents/{agent}/lines': { id: 'agents_sendLine'; body: Http.LineBody; reply: Receipt };
  'POST /api/runs/{run}/agents/{agent}/stop': { id: 'agents_stop'; reply: Receipt };
  'POST /api/runs/{run}/agents/{agent}/start': { id: 'agents_start'; body?: Http.StartBody; reply: Receipt };
  'POST /api/runs/{run}/agents/{agent}/restart': { id: 'agents_restart'; body?: Http.StartBody; reply: Receipt };

  'GET /api/prompts': { id: 'prompts_list'; reply: readonly PromptView[] };
  'GET /api/prompts/{id}': { id: 'prompts_show'; reply: Http.PromptInFull };
  'POST /api/prompts/{id}/answer': { id: 'prompts_answer'; body: Http.AnswerBody; reply: Receipt };
  'POST /api/notice/prompt': { id: 'prompts_showByNotice'; body: Http.NoticeBody; reply: Http.NoticePrompt };
  'POST /api/notice/answer': { id: 'prompts_answerByNotice'; body: Http.NoticeAnswerBody; reply: Receipt };
  'POST /api/deliveries/{id}/resolve': { id: 'prompts_resolve'; body: Http.ResolveBody; reply: Receipt };

  'GET /api/policy': { id: 'policy_show'; reply: Policy.PolicyInForce };
  'POST /api/policy/check': { id: 'policy_check'; body: Policy.CheckBody; reply: CheckedCommand };
  'GET /api/runs/{run}/agents/{agent}/policy': { id: 'policy_showOfAgent'; reply: Policy.PolicyInForce };
  'POST /api/runs/{run}/agents/{agent}/policy/check': {
    id: 'policy_checkForAgent';
    body: Policy.CommandBody;
    reply: CheckedCommand;
  };
  'GET /api/policy/source': { id: 'policy_source'; reply: Policy.PolicySource };
  'POST /api/policy/backtest': { id: 'policy_backtest'; body: Policy.DraftBody; reply: Policy.Backtest };
  'POST /api/policy/source': { id: 'policy_save'; body: Policy.SavePolicyBody; reply: Policy.PolicySaved };
  'GET /api/policy/remembered': { id: 'policy_remembered'; reply: readonly RememberedRule[] };
  'POST /api/policy/remembered/{id}/forget': { id: 'policy_forget'; reply: RememberedRule };

  'POST /api/plans': { id: 'plans_launch'; body: Http.PlanBody; reply: Http.PlanLaunched };
  'GET /api/runs/{run}/plan': { id: 'plans_show'; reply: PlanView };
  'GET /api/runs/{run}/plan/last-words': { id: 'plans_last_words'; reply: readonly LastWords[] };
  'POST /api/runs/{run}/pause': { id: 'plans_pause'; reply: Receipt };
  'POST /api/runs/{run}/unpause': { id: 'plans_unpause'; reply: Receipt };

  'GET /api/actions': { id: 'history_search'; query: SearchActionsQuery; reply: FoundActions };
  'GET /api/runs/{run}/events': { id: 'history_events'; query: ListEventsQuery; reply: EventsPage };
  'GET /api/runs/{run}/actions': { id: 'history_actions'; query: ListEventsQuery; reply: ActionsPage };
  'GET /api/runs/{run}/replay': { id: 'history_replay'; query: ReplayQuery; reply: Story };
  'GET /api/runs/{run}/recordings/{name}': { id: 'history_segment'; query: SegmentQuery; reply: StorySegment };
  'GET /api/runs/{run}/diff': { id: 'history_diff'; reply: RunChanges };
  'GET /api/runs/{run}/verify': { id: 'history_verify'; reply: Report };
  'GET /api/runs/{run}/forensics': { id: 'history_forensics'; reply: readonly Case[] };
  'GET /api/deliveries/{id}': { id: 'history_delivery'; reply: Case };
  'GET /api/runs/{run}/export': { id: 'history_export'; reply: string };
}

export type Route = keyof Routes;

/** The paths that take a method, as in `/api/runs/{run}`. */
export type PathOf<Method extends 'GET' | 'POST', Of = Route> = Of extends `${Method} ${infer Path}` ? Path : never;

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

type ParamsOf<R extends Route> = Readonly<Record<ParamNames<R>, string>>;
type QueryOf<R extends Route> = Routes[R] extends { query: infer Query } ? Partial<Query> : undefined;
type BodyOf<R extends Route> = 'body' extends keyof Routes[R] ? Routes[R]['body'] : undefined;

/** A route's path parameters by name, beside its query and its body if it takes them. */
export type InputOf<R extends Route> = ParamsOf<R> &
  (QueryOf<R> extends undefined ? unknown : { readonly query?: QueryOf<R> }) &
  (undefined extends BodyOf<R> ? { readonly body?: BodyOf<R> } : { readonly body: BodyOf<R> });

export type ReplyOf<R extends Route> = Routes[R]['reply'];
