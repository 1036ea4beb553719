import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const SECRET = 'the secret of the client: +/%';
const GROUPS = { ann: ['staff', 'ops'], vera: ['staff'], eve: ['guests'] };
// The provider's own sign-in page loads a font from the internet.
const FORM =
  '<!doctype html><title>Provider</title><form method="post"><label>User <input name="user"></label><button>Go</button></form>';

/** A real OpenID provider on loopback. It answers 503 until `admit` has told it the gateway's address. */
export class OidcProvider {
  #handle = (_request, response) => response.writeHead(503).end();
  #server = createServer((request, response) => this.#handle(request, response));

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.issuer = `http://127.0.0.1:${this.#server.address().port}`;
    this.settings = {
      issuer: this.issuer,
      client_id: 'belay',
      client_secret: SECRET,
      operators: ['ops'],
      viewers: ['staff'],
    };
    return this;
  }

  admit(gatewayUrl) {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048, privateKeyEncoding: { format: 'jwk' } });
    const provider = new Provider(this.issuer, {
      clients: [{ client_id: 'belay', client_secret: SECRET, redirect_uris: [`${gatewayUrl}/`] }],
      jwks: { keys: [privateKey] },
      cookies: { keys: ['test'] },
      pkce: { required: () => true },
      claims: { email: ['email', 'email_verified'], groups: ['groups'] },
      features: { devInteractions: { enabled: false } },
      ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
      findAccount: (_, user) => ({
        accountId: user,
        claims: () => ({ sub: user, email: `${user}@example.test`, email_verified: true, groups: GROUPS[user] }),
      }),
    });
    const serve = provider.callback();
    this.#handle = async (request, response) => {
      if (!request.url.startsWith('/interaction/')) return serve(request, response);
      if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(FORM);
      const accountId = new URLSearchParams(await text(request)).get('user');
      if (!accountId) return provider.interactionFinished(request, response, { error: 'access_denied' });
      const grant = new provider.Grant({ accountId, clientId: 'belay' });
      grant.addOIDCScope('openid profile email groups');
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    };
  }

  /** Does what a browser would at the provider, and resolves to the query that it is sent back with. No user declines. */
  async visit(url, user) {
    const cookies = new Map();
    while (url.startsWith(`${this.issuer}/`)) {
      const form = url.includes('/interaction/') && { method: 'POST', body: `user=${user}` };
      const response = await fetch(url, {
        redirect: 'manual',
        headers: { cookie: [...cookies.values()].join('; ') },
        ...form,
      });
      for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
      if (!response.headers.has('location')) throw new Error(`The provider answered ${await response.text()}`);
      url = new URL(response.headers.get('location'), url).href;
    }
    return new URL(url).search;
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
