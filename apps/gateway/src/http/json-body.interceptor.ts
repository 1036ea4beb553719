import { isUtf8 } from 'node:buffer';
import { promisify } from 'node:util';
import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { json, type Response } from 'express';
import type { Observable } from 'rxjs';
import { REQUEST_BYTES_MAX } from '#domain/limits';
import { ReadsSmallBody } from '../auth/auth.decorator.js';
import type { AuthenticatedRequest } from '../auth/caller.js';

const SMALL_BODY_BYTES_MAX = 16 * 1024;

const parserOf = (limit: number) =>
  promisify(
    json({
      limit,
      // A body is JSON whatever its Content-Type says, so that a plain `curl -d` works. Signing out never fails over one.
      type: ({ url = '' }) => !url.startsWith('/api/session/end'),
      verify(_request, _response, body) {
        if (!isUtf8(body)) throw new Error('The body is not UTF-8.');
      },
    }),
  );
const [parseBody, parseSmallBody] = [parserOf(REQUEST_BYTES_MAX), parserOf(SMALL_BODY_BYTES_MAX)];

/** Nest's own parser runs before the guards. This runs after them, so no large body is read before its sender is let in. */
@Injectable()
export class JsonBodyInterceptor implements NestInterceptor {
  constructor(private readonly reflector: Reflector) {}

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const response = context.switchToHttp().getResponse<Response>();
    if (request.user) await parseBody(request, response);
    else if (this.reflector.get(ReadsSmallBody, context.getHandler()) as true | undefined)
      await parseSmallBody(request, response);
    return next.handle();
  }
}
