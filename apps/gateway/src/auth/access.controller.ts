import { Body, Controller, Get, HttpCode, Param, Post, Req } from '@nestjs/common';
import type { Request } from 'express';
import type { BrowserSession, Me, NewToken, SignInLink, TokenInfo } from '#contracts/api/access';
import { TokenBody } from '#contracts/api/http';
import { GatewayConfig } from '../gateway-config.js';
import { CurrentUser, For } from './allow.js';
import { type Caller, tokenIn } from './auth.guard.js';
import { TokenService } from './token.service.js';

@Controller('api')
export class AccessController {
  constructor(
    private readonly keyring: TokenService,
    private readonly site: GatewayConfig,
  ) {}

  /** Who the token's bearer is, and what they may do. */
  @Get('me')
  @For('viewers')
  me(@CurrentUser() { name, role, launches, seesTerminals }: Caller): Me {
    const { enabled = true, bell = true, desktop = true } = this.site.config.notifications ?? {};
    const alerts = { bell: enabled && bell, desktop: enabled && desktop };
    return { name, role, launches, seesTerminals, alerts, publicUrl: this.site.config.gateway.url };
  }

  /** Exchanges the token or sign-in code that is sent as the bearer for a browser's session. */
  @Post('session')
  @HttpCode(200)
  @For('anyone')
  openSession(@Req() request: Request): Promise<BrowserSession> {
    return this.keyring.openSession(tokenIn(request));
  }

  /** Ends the browser's session that is sent as the bearer, with its open sockets. */
  @Post('session/end')
  @HttpCode(200)
  @For('viewers')
  async endSession(@CurrentUser() { name }: Caller, @Req() request: Request): Promise<Pick<Me, 'name'>> {
    await this.keyring.endSession(tokenIn(request));
    return { name };
  }

  /** Makes a link that signs one browser in as the caller. */
  @Post('sign-in-links')
  @For('viewers')
  async signInLink(@CurrentUser() caller: Caller, @Req() request: Request): Promise<SignInLink> {
    const { code, expiresAt } = await this.keyring.newCode(caller);
    this.site.expectVisitorUntil(expiresAt);
    const base = this.site.config.gateway.url ?? `${request.protocol}://${request.headers.host ?? ''}`;
    return { url: `${base}/#code=${code}`, expiresAt: new Date(expiresAt).toISOString() };
  }

  /** Lists the named tokens. */
  @Get('tokens')
  @For('owner')
  tokens(): Promise<TokenInfo[]> {
    return this.keyring.list();
  }

  /** Adds a named token. This is the only time that it is shown. */
  @Post('tokens')
  @For('owner')
  addToken(@Body() { name, role, launch }: TokenBody): Promise<NewToken> {
    return this.keyring.add(name, role, launch ?? false);
  }

  /** Revokes a named token, with its sessions and its open sockets. */
  @Post('tokens/:name/revoke')
  @HttpCode(200)
  @For('owner')
  async revokeToken(@Param('name') name: string): Promise<Pick<TokenInfo, 'name'>> {
    await this.keyring.revoke(name);
    return { name };
  }
}
