import { isUtf8 } from 'node:buffer';
import { promisify } from 'node:util';
import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import { json, type Response } from 'express';
import type { Observable } from 'rxjs';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import type { AuthenticatedRequest } from '../auth/caller.js';

const parseBody = promisify(
  json({
    limit: REQUEST_BYTES_MAX,
    // A body is JSON whatever its Content-Type says, so that a plain `curl -d` works. Signing out never fails over one.
    type: ({ url = '' }) => !url.startsWith('/api/session/end'),
    verify(_request, _response, body) {
      if (!isUtf8(body)) throw new Error('The body is not UTF-8.');
    },
  }),
);

/** Nest's own parser runs before the guards. This runs after them, so no body is read before its sender is let in. */
export class JsonBodyInterceptor implements NestInterceptor {
  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    if (request.user) await parseBody(request, context.switchToHttp().getResponse<Response>());
    return next.handle();
  }
}
