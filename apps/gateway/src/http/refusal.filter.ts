import {
  type ArgumentsHost,
  BadRequestException,
  Catch,
  type ExceptionFilter,
  HttpException,
  Inject,
  NotFoundException,
} from '@nestjs/common';
import type { Response } from 'express';
import { Refusal } from '#domain/refusals';
import { refusalOf } from '#messaging/rpc/microservice';
import { describeError, errorCode } from '#platform/errors';
import { AuthService } from '../auth/auth.service.js';
import type { AuthenticatedRequest } from '../auth/caller.js';
import { refusalSeenBy } from '../auth/visibility.js';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../shared/gateway-options.js';
import { statusOf } from './status-codes.js';

/** Answers every error as a refusal: a status, and a body with a code and a message. */
@Catch()
export class RefusalFilter implements ExceptionFilter {
  constructor(
    private readonly auth: AuthService,
    @Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions,
  ) {}

  async catch(error: unknown, host: ArgumentsHost): Promise<void> {
    const request = host.switchToHttp().getRequest<AuthenticatedRequest>();
    try {
      // No guard runs for a path that is unknown or cannot be decoded, and a bad token is refused there too.
      const isUnrouted = error instanceof NotFoundException || error instanceof BadRequestException;
      if (isUnrouted) request.user ??= await this.auth.authenticate(request);
    } catch (denial) {
      error = denial;
    }
    const refusal = fromFramework(error) ?? fromArchive(error) ?? refusalOf(error, this.options.log);
    const response = host.switchToHttp().getResponse<Response>();
    if (response.headersSent) response.destroy();
    else response.status(statusOf(refusal)).json({ error: refusalSeenBy(request.user, refusal) });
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
