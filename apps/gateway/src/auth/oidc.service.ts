import { createHmac, randomBytes } from 'node:crypto';
import type { ClientAuth, Configuration } from 'openid-client';
import type { OidcSettings } from '#config/gateway-settings';
import type { SignInStart } from '#contracts/api/access';
import type { Clock } from '#domain/clock';
import { claimAt, type Person, personFrom } from '#domain/sign-in/people';
import { displayLine } from '#domain/redaction/display';
import { Refusal } from '#domain/refusals';
import { describeError } from '#platform/errors';
import type { Log } from '#platform/log';

const SIGN_IN_WITHIN_MS = 10 * 60_000;
const PROVIDER_TIMEOUT_S = 10;
const DISCOVERY_KEPT_MS = 3_600_000;
const CAUSE_CHARS = 200;

/** Loaded on demand, so that a server without a provider starts no slower. */
const library = () => import('openid-client');

interface OidcPorts {
  readonly clock: Clock;
  readonly log: Log;
  /** A secret that all gateways share. */
  readonly key: string;
}

/**
 * Signs a person in by OpenID Connect's code flow. The browser keeps a random ticket, from which the state, the nonce
 * and PKCE's verifier are derived. So nothing is stored for a stranger, no cookie is needed, and any gateway can finish
 * what another began.
 */
export class OidcService {
  private discovered: { readonly at: number; readonly provider: Promise<Configuration> } | undefined;

  constructor(
    readonly settings: OidcSettings,
    private readonly ports: OidcPorts,
  ) {}

  async start(redirectUri: string): Promise<SignInStart> {
    const [client, provider] = await Promise.all([library(), this.provider()]);
    const ticket = `${this.ports.clock.now() + SIGN_IN_WITHIN_MS}.${randomBytes(24).toString('base64url')}`;
    const { state, nonce, verifier } = this.secretsOf(ticket);
    // Some providers refuse a scope that they do not know.
    const groups = provider.serverMetadata().scopes_supported?.filter((scope) => scope === 'groups') ?? [];
    const url = client.buildAuthorizationUrl(provider, {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...(this.settings.scopes ?? ['profile', 'email', ...groups])])].join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, ticket };
  }

  /** `returnedTo` is the address that the provider sent the browser to, with its query. */
  async finish(ticket: string, returnedTo: URL): Promise<Person> {
    const isFresh = Number.parseInt(ticket) > this.ports.clock.now();
    if (!isFresh || returnedTo.searchParams.get('state') !== this.secretsOf(ticket).state)
      throw new Refusal('sign_in_failed', 'That sign-in took too long, or was not begun in this tab. Try again.');
    const provider = await this.provider();
    const { account, claims } = await this.claimsFrom(provider, ticket, returnedTo).catch((error: unknown) =>
      this.fail('did not confirm the sign-in', error),
    );
    return personFrom(account, claims, this.settings);
  }

  private async claimsFrom(provider: Configuration, ticket: string, returnedTo: URL) {
    const client = await library();
    const { state, nonce, verifier } = this.secretsOf(ticket);
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await client.authorizationCodeGrant(provider, returnedTo, checks);
    const claims = tokens.claims();
    if (!claims) throw new Error('no ID token');
    // Many providers keep a person's details out of the ID token.
    const lacksSome = [this.settings.nameClaim, this.settings.groupsClaim].some(
      (name) => claimAt(claims, name) === undefined,
    );
    const canAsk = provider.serverMetadata().userinfo_endpoint !== undefined;
    const more = lacksSome && canAsk ? await client.fetchUserInfo(provider, tokens.access_token, claims.sub) : {};
    return { account: { issuer: this.settings.issuer, subject: claims.sub }, claims: { ...more, ...claims } };
  }

  private secretsOf(ticket: string) {
    const derive = (use: string) =>
      createHmac('sha256', this.ports.key).update(`sign-in ${use} ${ticket}`).digest('base64url');
    return { state: derive('state'), nonce: derive('nonce'), verifier: derive('verifier') };
  }

  /** The provider is first asked at a sign-in, so a gateway starts, and its tokens work, while the provider is down. */
  private provider(): Promise<Configuration> {
    const at = this.ports.clock.now();
    if (this.discovered && at - this.discovered.at < DISCOVERY_KEPT_MS) return this.discovered.provider;
    const provider = this.discover().catch((error: unknown) => {
      this.discovered = undefined;
      return this.fail('cannot be reached, or is not at `gateway.oidc.issuer`', error);
    });
    this.discovered = { at, provider };
    return provider;
  }

  private async discover(): Promise<Configuration> {
    const client = await library();
    const { issuer, clientId, clientSecret } = this.settings;
    const withSecret: ClientAuth = (server, ...request) => {
      const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
      return (takesPost ? client.ClientSecretPost : client.ClientSecretBasic)(clientSecret)(server, ...request);
    };
    const url = new URL(issuer);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The config takes plain HTTP only on loopback.
    const plain = url.protocol === 'http:' ? [client.allowInsecureRequests] : [];
    const options = { timeout: PROVIDER_TIMEOUT_S, execute: [client.enableNonRepudiationChecks, ...plain] };
    return client.discovery(url, clientId, undefined, clientSecret ? withSecret : client.None(), options);
  }

  private fail(what: string, error: unknown): never {
    const { error: code, error_description: words, cause } = Object(error) as Record<string, unknown>;
    const said = [code, words].filter((each) => typeof each === 'string').join(': ');
    const why = displayLine(said || describeError(cause instanceof Error ? cause : error), CAUSE_CHARS);
    this.ports.log.warn('A sign-in failed at the provider', { detail: why });
    throw new Refusal('sign_in_failed', `The provider ${what} (${why}).`);
  }
}
