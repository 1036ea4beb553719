import { z } from 'zod';
import type { OidcSettings } from './gateway-settings.js';
import { positiveDuration, text } from './values.js';

const SESSION_MS = 12 * 3_600_000;
const SAFE_ISSUER = /^(?:https:\/\/[^/@?#]+|http:\/\/(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?)(?:\/[^?#]*)?$/i;

export const oidc = z
  .strictObject({
    issuer: text
      .refine((url) => SAFE_ISSUER.test(url) && URL.canParse(url), 'must be an https URL, or http on loopback')
      .refine((url) => !url.includes('/.well-known/'), 'must be the issuer itself, without /.well-known/ and the rest'),
    client_id: text,
    client_secret: text.optional(),
    client_secret_file: text.optional().describe("From this file's directory."),
    operators: z.array(text).optional().describe('The groups whose members answer and type.'),
    viewers: z.array(text).optional().describe('The groups whose members only look.'),
    name_claim: text.optional().describe('What the journal calls a person. `email` unless set.'),
    groups_claim: text.optional().describe('`groups` unless set. Dots lead into an object.'),
    scopes: z
      .array(text)
      .optional()
      .describe('Asked for beside `openid`. Unless set: profile, email, and groups if it is offered.'),
    session: positiveDuration.optional().describe('How long a sign-in lasts. 12h unless set.'),
  })
  .refine(
    ({ operators = [], viewers = [] }) => operators.length + viewers.length > 0,
    'needs a group in `operators` or `viewers`',
  )
  .refine(
    ({ client_secret, client_secret_file }) => !client_secret || !client_secret_file,
    'takes only one of `client_secret` and `client_secret_file`',
  )
  .describe('Lets people sign in to the web app through an OpenID Connect provider.');

export function oidcOf(given: z.output<typeof oidc>, absolute: (path: string) => string): OidcSettings {
  return {
    issuer: given.issuer,
    clientId: given.client_id,
    clientSecret: given.client_secret,
    clientSecretFile: given.client_secret_file && absolute(given.client_secret_file),
    groups: { operator: given.operators ?? [], viewer: given.viewers ?? [] },
    nameClaim: given.name_claim ?? 'email',
    groupsClaim: given.groups_claim ?? 'groups',
    scopes: given.scopes,
    sessionMs: given.session ?? SESSION_MS,
  };
}
