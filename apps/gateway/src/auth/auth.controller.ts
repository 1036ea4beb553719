import { Body, Controller, Get, HttpCode, Param, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import type { BrowserSession, Me, NewToken, SignInLink, TokenInfo } from '#contracts/api/access';
import { TokenBody } from '#contracts/api/http';
import { GatewayConfig } from '../shared/gateway-config.js';
import { CurrentUser, AllowedFor } from './auth.decorator.js';
import { type Caller, tokenIn } from './auth.service.js';
import { TokenService } from './token.service.js';

@Controller('api')
export class AuthController {
  constructor(
    private readonly tokenService: TokenService,
    private readonly config: GatewayConfig,
  ) {}

  /** Who the token's bearer is, and what they may do. */
  @Get('me')
  @AllowedFor('viewers')
  me(@CurrentUser() { name, role, launches, seesTerminals }: Caller): Me {
    const { enabled = true, bell = true, desktop = true } = this.config.config.notifications ?? {};
    const alerts = { bell: enabled && bell, desktop: enabled && desktop };
    return { name, role, launches, seesTerminals, alerts, publicUrl: this.config.config.gateway.url };
  }

  /** Exchanges the token or sign-in code that is sent as the bearer for a browser's session. */
  @Post('session')
  @HttpCode(200)
  @AllowedFor('anyone')
  openSession(@Req() request: Request): Promise<BrowserSession> {
    return this.tokenService.openSession(tokenIn(request));
  }

  /** Ends the browser's session that is sent as the bearer, with its open sockets. */
  @Post('session/end')
  @HttpCode(200)
  @AllowedFor('viewers')
  async endSession(@CurrentUser() { name }: Caller, @Req() request: Request): Promise<Pick<Me, 'name'>> {
    await this.tokenService.endSession(tokenIn(request));
    return { name };
  }

  /** Makes a link that signs one browser in as the caller. */
  @Post('sign-in-links')
  @AllowedFor('viewers')
  async signInLink(@CurrentUser() caller: Caller, @Req() request: Request): Promise<SignInLink> {
    const { code, expiresAt } = await this.tokenService.newCode(caller);
    this.config.expectVisitorUntil(expiresAt);
    const base = this.config.config.gateway.url ?? `${request.protocol}://${request.headers.host ?? ''}`;
    return { url: `${base}/#code=${code}`, expiresAt: new Date(expiresAt).toISOString() };
  }

  /** Lists the named tokens. */
  @Get('tokens')
  @AllowedFor('owner')
  tokens(): Promise<TokenInfo[]> {
    return this.tokenService.list();
  }

  /** Adds a named token. This is the only time that it is shown. */
  @Post('tokens')
  @AllowedFor('owner')
  addToken(@Body() { name, role, launch }: TokenBody): Promise<NewToken> {
    return this.tokenService.add(name, role, launch ?? false);
  }

  /** Revokes a named token, with its sessions and its open sockets. */
  @Post('tokens/:name/revoke')
  @HttpCode(200)
  @AllowedFor('owner')
  async revokeToken(@Param('name') name: string): Promise<Pick<TokenInfo, 'name'>> {
    await this.tokenService.revoke(name);
    return { name };
  }
}
