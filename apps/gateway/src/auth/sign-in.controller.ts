import { Body, Controller, Get, HttpCode, Inject, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import { SignInBody } from '#contracts/api/http';
import { Refusal } from '#domain/refusals';
import { systemClock } from '#platform/system';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../shared/gateway-options.js';
import { Operation } from '../shared/operation.decorator.js';
import { Public, ReadsSmallBody } from './auth.decorator.js';
import { OidcService } from './oidc.service.js';
import { TokenService } from './token.service.js';

@Controller('api/sign-in')
export class SignInController {
  private readonly oidc: OidcService | undefined;

  constructor(
    private readonly tokens: TokenService,
    @Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions,
  ) {
    const { oidc, log, token } = options;
    this.oidc = oidc && new OidcService(oidc, { clock: systemClock, log, key: token });
  }

  @Get()
  @Public()
  @Operation('access_signInProvider', 'The OpenID provider through which people sign in, if there is one.')
  provider() {
    return { provider: this.oidc ? new URL(this.oidc.settings.issuer).host : null };
  }

  @Post('start')
  @HttpCode(200)
  @Public()
  @Operation('access_startSignIn', "Begins a sign-in: gives the provider's page, and a ticket to keep meanwhile.")
  start(@Req() request: Request) {
    return this.configured().start(this.appUrl(request).href);
  }

  @Post('finish')
  @HttpCode(200)
  @Public()
  @ReadsSmallBody()
  @Operation('access_finishSignIn', "Exchanges the ticket and the provider's reply for a browser's session.")
  async finish(@Req() request: Request, @Body() { ticket, query }: SignInBody) {
    const oidc = this.configured();
    const person = await oidc.finish(ticket, Object.assign(this.appUrl(request), { search: query }));
    this.options.log.info('A person signed in', { by: person.name });
    return this.tokens.openSessionFor(person, oidc.settings.sessionMs);
  }

  private configured(): OidcService {
    if (this.oidc) return this.oidc;
    throw new Refusal('sign_in_failed', "This server's config has no `gateway.oidc`. Sign in with a token.");
  }

  /** The browser must come back to the origin that has its ticket. Any origin but the gateway's was refused earlier. */
  private appUrl({ headers, protocol }: Request): URL {
    return new URL('/', headers.origin ?? this.options.config.gateway.url ?? `${protocol}://${headers.host ?? ''}`);
  }
}
