import { isIP } from 'node:net';
import { z } from 'zod';
import { oidc } from './oidc-settings.js';
import { text } from './values.js';

const origin = text
  .refine(
    (url) => /^https?:\/\/[^/@?#]+\/?$/i.test(url) && URL.canParse(url),
    'must look like https://belay.example.com:7420, with no path',
  )
  .transform((url) => new URL(url).origin);

export const gateway = z
  .strictObject({
    listen: text
      .refine((address) => isIP(address) !== 0, 'must be an IP address, such as 0.0.0.0 for all')
      .describe('The address to listen on. Loopback unless set.'),
    url: origin.describe('Where people reach the gateway. Links begin with it.'),
    other_urls: z.array(origin).describe('Other names that it is reached by, such as that of a tunnel.'),
    tls: z.strictObject({ cert: text, key: text }).describe('PEM files.'),
    viewers_see_terminals: z.boolean().describe('Opens terminals, screens, replays and events to viewers.'),
    operators_remember: z.boolean().describe('Lets every operator remember an allow for a project, as the owner may.'),
    oidc,
  })
  .partial();
