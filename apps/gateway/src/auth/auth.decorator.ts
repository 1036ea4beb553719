import { createParamDecorator } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Audience, AuthenticatedRequest } from './caller.js';

/** Who may call a route. `AuthGuard` refuses everyone on a route that has neither this nor `@Public()`. */
export const AllowedFor = Reflector.createDecorator<Audience | 'anyone'>();

/** The route needs no token. It has no `@CurrentUser()`, and its body is not read. */
export const Public = () => AllowedFor('anyone');

/** For a public route whose body holds the secret that lets its sender in. */
export const ReadsSmallBody = Reflector.createDecorator<undefined, true>({ transform: () => true });

export const CurrentUser = createParamDecorator(
  (_: unknown, context) => context.switchToHttp().getRequest<AuthenticatedRequest>().user,
);
