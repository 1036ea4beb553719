import { Body, Controller, Get, HttpCode, Inject, Param, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import { TokenBody } from '#contracts/api/http';
import { NameParams } from '#contracts/api/parameters';
import { isOwner } from '#domain/actor';
import { GatewayConfig } from '../shared/gateway-config.js';
import { GATEWAY_OPTIONS, type GatewayOptions } from '../shared/gateway-options.js';
import { Operation } from '../shared/operation.decorator.js';
import { AllowedFor, CurrentUser, Public } from './auth.decorator.js';
import { tokenIn } from './auth.service.js';
import type { Caller } from './caller.js';
import { TokenService } from './token.service.js';
import { rememberRightOf } from '#domain/policy/remembered-rule';

@Controller('api')
export class AuthController {
  constructor(
    private readonly tokens: TokenService,
    private readonly config: GatewayConfig,
    @Inject(GATEWAY_OPTIONS) private readonly options: GatewayOptions,
  ) {}

  @Get('me')
  @AllowedFor('viewers')
  @Operation('access_me', "Who the token's bearer is, and what they may do.")
  me(@CurrentUser() { name, role, launches, seesTerminals, actor }: Caller) {
    const { enabled = true, bell = true, desktop = true } = this.config.atStart.notifications ?? {};
    const alerts = { bell: enabled && bell, desktop: enabled && desktop };
    const remembers = rememberRightOf(actor, this.config.atStart.gateway);
    const server = { publicUrl: this.config.atStart.gateway.url, isOnDemand: this.options.isOnDemand };
    return {
      name,
      role,
      launches,
      seesTerminals,
      remembers,
      alerts,
      ...(isOwner(actor) && { isOwner: true }),
      ...server,
    };
  }

  @Post('session')
  @HttpCode(200)
  @Public()
  @Operation(
    'access_openSession',
    "Exchanges the token or sign-in code that is sent as the bearer for a browser's session.",
  )
  openSession(@Req() request: Request) {
    return this.tokens.openSession(tokenIn(request));
  }

  @Post('session/end')
  @HttpCode(200)
  @AllowedFor('viewers')
  @Operation('access_endSession', "Ends the browser's session that is sent as the bearer, with its open sockets.")
  async endSession(@CurrentUser() { name }: Caller, @Req() request: Request) {
    await this.tokens.endSession(tokenIn(request));
    return { name };
  }

  @Post('sign-in-links')
  @AllowedFor('viewers')
  @Operation('access_signInLink', 'Makes a link that signs one browser in as the caller.')
  async signInLink(@CurrentUser() caller: Caller, @Req() request: Request) {
    const { code, expiresAt } = await this.tokens.newCode(caller);
    const base = this.config.atStart.gateway.url ?? `${request.protocol}://${request.headers.host ?? ''}`;
    return { url: `${base}/#code=${code}`, expiresAt: new Date(expiresAt).toISOString() };
  }

  @Get('tokens')
  @AllowedFor('owner')
  @Operation('access_tokens', 'Lists the named tokens.')
  listTokens() {
    return this.tokens.list();
  }

  @Post('tokens')
  @AllowedFor('owner')
  @Operation('access_addToken', 'Adds a named token. This is the only time that it is shown.')
  addToken(@Body() { name, role, launch, expiresInMs }: TokenBody) {
    return this.tokens.add(name, role, launch ?? false, expiresInMs);
  }

  @Post('tokens/:name/revoke')
  @HttpCode(200)
  @AllowedFor('owner')
  @Operation(
    'access_revokeToken',
    'Revokes a named token, with its sessions and its open sockets. Also signs out a person of that name.',
  )
  async revokeToken(@Param() { name }: NameParams) {
    await this.tokens.revoke(name);
    return { name };
  }
}
