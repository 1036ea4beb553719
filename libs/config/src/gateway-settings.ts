import type { ClaimRules } from '#domain/sign-in/people';

export interface OidcSettings extends ClaimRules {
  readonly issuer: string;
  readonly clientId: string;
  /** A public client has neither. The file's path is absolute. */
  readonly clientSecret: string | undefined;
  readonly clientSecretFile: string | undefined;
  readonly scopes: readonly string[] | undefined;
  readonly sessionMs: number;
}

export interface GatewaySettings {
  /** An IP address. */
  readonly listen: string;
  /** The origin by which people reach it, and with which links begin. */
  readonly url: string | undefined;
  readonly otherUrls: readonly string[];
  /** Absolute paths. */
  readonly tls: { readonly cert: string; readonly key: string } | undefined;
  readonly viewersSeeTerminals: boolean;
  readonly operatorsRemember?: boolean;
  readonly oidc?: OidcSettings;
}

export const LOOPBACK_GATEWAY: GatewaySettings = {
  listen: '127.0.0.1',
  url: undefined,
  otherUrls: [],
  tls: undefined,
  viewersSeeTerminals: false,
};

/** The URL by which a client on the same machine reaches the gateway. */
export function localUrl({ listen, tls }: GatewaySettings, port: number): string {
  const host = ['0.0.0.0', '::'].includes(listen) ? '127.0.0.1' : listen.includes(':') ? `[${listen}]` : listen;
  return new URL(`${tls ? 'https' : 'http'}://${host}:${port}`).origin;
}

/** Whether tokens would cross a network unencrypted, as far as the config shows. */
export function isInTheClear({ listen, tls, url }: GatewaySettings): boolean {
  return !/^(127\.|::1$)/.test(listen) && !tls && !url?.startsWith('https:');
}
