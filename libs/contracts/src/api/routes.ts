import type { Case } from '#archive/investigation';
import type { Story } from '#archive/story';
import type { Report } from '#archive/verify-run';
import type { RunnerView } from '#domain/placement';
import type { PlanView } from '#domain/projections/views/plan-view';
import type { Statistics } from '#domain/projections/views/statistics';
import type { AgentView, PromptView, RunView } from '#domain/projections/views/views';
import type { InstallationReport } from '../messages/health.js';
import type { EventsPage, RunStatus } from '../messages/projector.js';
import type { Receipt } from '../messages/supervisor.js';
import type { BrowserSession, Me, NewToken, SignInLink, TokenInfo } from './access.js';
import type * as Http from './http.js';

/**
 * The HTTP API by method and path, from which clients are typed. A `body` that is optional may be left out. A reply
 * that is a string is sent as text, and any other as JSON.
 */
export interface Routes {
  'GET /api/health': { reply: { status: 'ok' } };
  'GET /api/ready': { reply: { status: 'ready' } };
  'GET /api/installation': { reply: InstallationReport };
  'GET /api/openapi.json': { reply: unknown };
  'GET /api/statistics': { query: { days?: number }; reply: Statistics };
  'GET /metrics': { reply: string };

  'GET /api/me': { reply: Me };
  'POST /api/session': { reply: BrowserSession };
  'POST /api/session/end': { reply: Pick<Me, 'name'> };
  'POST /api/sign-in-links': { reply: SignInLink };
  'GET /api/tokens': { reply: readonly TokenInfo[] };
  'POST /api/tokens': { body: Http.TokenBody; reply: NewToken };
  'POST /api/tokens/{name}/revoke': { reply: Pick<TokenInfo, 'name'> };

  'GET /api/runs': { query: { limit?: number }; reply: readonly RunView[] };
  'POST /api/runs': { body: Http.LaunchBody; reply: Http.Launched };
  'GET /api/runs/{run}': { reply: RunStatus };
  'POST /api/runs/{run}/end': { reply: Receipt };
  'POST /api/runs/{run}/thaw': { reply: Receipt };
  'POST /api/runs/{run}/policy': { body: Http.PolicyBody; reply: Http.Reloaded };

  'GET /api/agents': { reply: readonly AgentView[] };
  'GET /api/runners': { reply: readonly Omit<RunnerView, 'cwd'>[] };
  'GET /api/configured-agents': { reply: readonly Http.ConfiguredAgent[] };
  'POST /api/configured-agents/{agent}/start': { reply: Http.Launched };
  'POST /api/runs/{run}/agents/{agent}/lines': { body: Http.LineBody; reply: Receipt };
  'POST /api/runs/{run}/agents/{agent}/stop': { reply: Receipt };
  'POST /api/runs/{run}/agents/{agent}/start': { body?: Http.StartBody; reply: Receipt };
  'POST /api/runs/{run}/agents/{agent}/restart': { body?: Http.StartBody; reply: Receipt };

  'GET /api/prompts': { reply: readonly PromptView[] };
  'GET /api/prompts/{id}': { reply: Http.PromptInFull };
  'POST /api/prompts/{id}/answer': { body: Http.AnswerBody; reply: Receipt };
  'POST /api/deliveries/{id}/resolve': { body: Http.ResolveBody; reply: Receipt };

  'POST /api/plans': { body: Http.PlanBody; reply: Http.PlanLaunched };
  'GET /api/runs/{run}/plan': { reply: PlanView };
  'POST /api/runs/{run}/pause': { reply: Receipt };
  'POST /api/runs/{run}/unpause': { reply: Receipt };

  'GET /api/runs/{run}/events': { query: { from?: number }; reply: EventsPage };
  'GET /api/runs/{run}/replay': { reply: Story };
  'GET /api/runs/{run}/verify': { reply: Report };
  'GET /api/runs/{run}/forensics': { reply: readonly Case[] };
  'GET /api/deliveries/{id}': { reply: Case };
  'GET /api/runs/{run}/export': { reply: string };
}

export type Route = keyof Routes;

/** The paths that take a method, as in `/api/runs/{run}`. */
export type PathOf<Method extends 'GET' | 'POST', Of = Route> = Of extends `${Method} ${infer Path}` ? Path : never;

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

export type ParamsOf<R extends Route> = Readonly<Record<ParamNames<R>, string>>;
export type QueryOf<R extends Route> = Routes[R] extends { query: infer Query } ? Query : undefined;
export type BodyOf<R extends Route> = 'body' extends keyof Routes[R] ? Routes[R]['body'] : undefined;
export type ReplyOf<R extends Route> = Routes[R]['reply'];
