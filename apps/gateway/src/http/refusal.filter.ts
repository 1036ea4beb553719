import { isUtf8 } from 'node:buffer';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, type PipeTransform } from '@nestjs/common';
import type { NestExpressApplication } from '@nestjs/platform-express';
import type { NextFunction, Request, Response } from 'express';
import { describeError, errorCode } from '#platform/errors';
import type { Log } from '#platform/log';
import { refusalOf, ShapePipe } from '#messaging/rpc/microservice';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { Refusal, type RefusalCode } from '#domain/refusals';
import { AudienceGuard } from '../auth/auth.decorator.js';
import type { Caller, AuthService } from '../auth/auth.service.js';
import { refusalSeenBy } from '../auth/visibility.js';
import { SAFETY_HEADERS, serveWebApp } from './web-app.js';

const OPEN_PATHS = ['/api/health', '/api/ready', '/api/session', '/api/openapi.json'];

export const STATUS_CODES: readonly (readonly [number, readonly RefusalCode[]])[] = [
  [
    400,
    [
      'request_invalid',
      'config_invalid',
      'plan_invalid',
      'answer_invalid',
      'line_invalid',
      'empty_decision',
      'too_many_agents',
    ],
  ],
  [401, ['unauthorized']],
  [403, ['forbidden', 'read_only_actor', 'operators_only', 'owner_only', 'launch_forbidden']],
  [404, ['not_found', 'run_unknown', 'agent_unknown', 'delivery_unknown', 'token_unknown']],
  [413, ['request_too_large']],
  [429, ['rate_limited']],
  [500, ['internal_error', 'journal_damaged']],
  [
    503,
    [
      'audit_unavailable',
      'runtime_stopped',
      'supervisor_unavailable',
      'runner_unavailable',
      'projector_unavailable',
      'tokens_unavailable',
      'run_moving',
      'runners_full',
    ],
  ],
];

/** Any other refusal conflicts with the state of the run. */
export function statusOf({ code }: Refusal): number {
  return STATUS_CODES.find(([, codes]) => codes.includes(code))?.[0] ?? 409;
}

@Catch()
class RefusalFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const refusal = fromFramework(error) ?? fromArchive(error) ?? refusalOf(error, this.log);
    const response = host.switchToHttp().getResponse<Response<unknown, { caller?: Caller }>>();
    response.status(statusOf(refusal)).json({ error: refusalSeenBy(response.locals.caller, refusal) });
  }
}

/** The framework's own messages quote the request, which may hold typed text, so only their status is kept. */
function fromFramework(error: unknown): Refusal | undefined {
  const status = error instanceof HttpException ? error.getStatus() : (error as { status?: unknown } | null)?.status;
  if (status === 404) return new Refusal('not_found');
  if (status === 413) return new Refusal('request_too_large');
  const malformed = typeof status === 'number' && status >= 400 && status < 500;
  return malformed
    ? new Refusal('request_invalid', 'The request is malformed: its path or its JSON cannot be read.')
    : undefined;
}

function fromArchive(error: unknown): Refusal | undefined {
  const isDamage = /^journal_(gap|broken_link|unreadable)$/.test(String(errorCode(error)));
  return isDamage ? new Refusal('journal_damaged', describeError(error)) : undefined;
}

/** Generated clients send null for a field that they leave out. The validators let it through, and no handler expects it. */
const dropNulls: PipeTransform = {
  transform: (value: unknown, { type }) => (type === 'body' ? withoutNulls(value) : value),
};

function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(given.map(([name, field]) => [name, withoutNulls(field)]));
}

/** No body is read before its sender is known. */
export function guard(app: NestExpressApplication, auth: AuthService, log: Log): void {
  app.disable('x-powered-by').disable('etag');
  app.use((request: Request, response: Response, next: NextFunction) => {
    response.set(SAFETY_HEADERS);
    auth.checkOrigin(request);
    next();
  });
  serveWebApp(app);
  app.use(async (request: Request, response: Response, next: NextFunction) => {
    if (!OPEN_PATHS.includes(request.path)) response.locals.caller = await auth.admit(request);
    next();
  });
  const bodies = {
    limit: REQUEST_BYTES_MAX,
    type: ({ url = '' }: { url?: string }) => !OPEN_PATHS.some((path) => url.startsWith(path)),
    verify(_request: unknown, _response: unknown, body: Buffer) {
      if (!isUtf8(body)) throw new Error('not UTF-8');
    },
  };
  app.useBodyParser('json', bodies);
  app
    .useGlobalGuards(new AudienceGuard())
    .useGlobalPipes(new ShapePipe(), dropNulls)
    .useGlobalFilters(new RefusalFilter(log));
}
