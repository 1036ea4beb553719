import type { Role } from '#domain/actor';
import type { RememberRight } from '#domain/policy/remembered-rule';

/** What a token's bearer may do. The gateway enforces it, and a client only uses it to hide what would be refused. */
export interface Identity {
  readonly name: string;
  readonly role: Role;
  /** `configured` is the server's own agents. `tightened` is any command, under a policy no looser than the server's. */
  readonly launches: 'nothing' | 'configured' | 'tightened' | 'anything';
  /** Whether the bearer may see terminals, screens, replays, forensics and raw events. */
  readonly seesTerminals: boolean;
}

export interface Me extends Identity {
  /** The widest scope for which the bearer may have an allow remembered. */
  readonly remembers?: RememberRight;
  /** The bearer is the owner, by that token or by a browser's session that was made from it. */
  readonly isOwner?: boolean;
  /** A command started this server. Once it stops, the next one has another address. */
  readonly isOnDemand?: boolean;
  /** How the server's config wants a browser or a terminal to call attention to a prompt. */
  readonly alerts: { readonly bell: boolean; readonly desktop: boolean };
  /** Where people reach the web app, if the server's config says. */
  readonly publicUrl?: string | undefined;
}

/** A browser's own token. It ends with the token that it was made from, and never launches a command. */
export interface BrowserSession {
  readonly token: string;
  readonly expiresAt: string;
}

export interface SignInLink {
  /** Good for one sign-in. */
  readonly url: string;
  readonly expiresAt: string;
}

export interface SignInProvider {
  /** The provider's host, or null if people sign in only with tokens. */
  readonly provider: string | null;
}

export interface SignInStart {
  /** The provider's page, which sends the browser back to the root of the web app. */
  readonly url: string;
  /** A secret that the browser keeps until then. */
  readonly ticket: string;
}

/** A browser cannot set a socket's headers, so it offers two subprotocols: this one, and its token after the prefix. */
export const SOCKET_PROTOCOL = 'belay';
export const TOKEN_PROTOCOL_PREFIX = 'bearer.';

export interface TokenInfo {
  readonly name: string;
  readonly role: Role;
  readonly launch: boolean;
  readonly createdAt: string;
  /** Missing if it never expires. */
  readonly expiresAt?: string;
}

export interface NewToken extends TokenInfo {
  readonly token: string;
}

export const TOKEN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.@+-]{0,63}$/u;
export const TOKEN_LIFE_MS_MAX = 3650 * 24 * 3_600_000;
