import { optional } from '../../client/best-effort.js';
import type { Gateway } from '../../client/gateway.js';
import { findServers, gatewayAt } from '../../client/servers.js';
import type { Settings } from '../../client/settings.js';
import { printResult, printNotice } from '../../output/print.js';

/** The web app shows past runs too, so a server is started if none is up. */
export async function printSignInLink(settings: Settings): Promise<void> {
  const gateway =
    findServers(settings)[0] ??
    gatewayAt(await (await import('../../client/background-server.js')).startInBackground(settings), settings);
  const link = await gateway.post('/api/sign-in-links');
  printResult(settings.json, link, link.url, 'That link signs one browser in, and expires in ten minutes.');
}

/** A link that signs in is shown only on a terminal, since anything else may be a log. */
export async function printWebAddress(gateway: Gateway, publicUrl = gateway.url): Promise<void> {
  const link = process.stderr.isTTY
    ? await gateway.post('/api/sign-in-links').catch(optional('Making a sign-in link'))
    : undefined;
  printNotice(
    link
      ? `The web app is at ${link.url}`
      : `The web app is at ${publicUrl}. \`belay web\` prints a link that signs you in.`,
  );
}
