import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { roleOf } from '#domain/sign-in/people';
import { systemClock, systemEntropy } from '#platform/system';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../shared/gateway-options.js';
import { SharedModule } from '../shared/shared.module.js';
import { AuthController } from './auth.controller.js';
import { AuthGuard } from './auth.guard.js';
import { AuthService } from './auth.service.js';
import { SignInController } from './sign-in.controller.js';
import { TokenService } from './token.service.js';

@Module({
  imports: [SharedModule],
  controllers: [AuthController, SignInController],
  providers: [
    {
      provide: TokenService,
      inject: [GATEWAY_OPTIONS],
      useFactory: ({ token, namedTokens, oidc }: GatewayOptions) =>
        new TokenService(token, namedTokens, {
          clock: systemClock,
          entropy: systemEntropy,
          roleOf: (person) => (oidc?.issuer === person.account.issuer ? roleOf(person, oidc) : undefined),
        }),
    },
    {
      provide: AuthService,
      inject: [TokenService, GATEWAY_OPTIONS],
      useFactory: (tokens: TokenService, { config }: GatewayOptions) =>
        new AuthService(tokens, config.gateway, systemClock),
    },
    { provide: APP_GUARD, useClass: AuthGuard },
  ],
  exports: [AuthService],
})
export class AuthModule {}
