import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { Refusal } from '#domain/refusals';
import { AllowedFor } from './auth.decorator.js';
import { AuthService } from './auth.service.js';
import { type Audience, type AuthenticatedRequest, checkAudience } from './caller.js';

@Injectable()
export class AuthGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly auth: AuthService,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const audience = this.reflector.get(AllowedFor, context.getHandler()) as Audience | 'anyone' | undefined;
    if (audience === 'anyone') return true;
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    request.user = await this.auth.authenticate(request);
    if (audience === undefined) throw new Refusal('not_found');
    checkAudience(request.user, audience);
    return true;
  }
}
