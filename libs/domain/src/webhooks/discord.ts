const DISCORD_HOST = /(?:^|\.)discord(?:app)?\.com$/;
const WEBHOOK_PATH = /^\/api(?:\/v[1-7])?\/webhooks\//;
/** Discord asks for pauses of up to a minute or so, so a larger number is one of milliseconds. */
const SECONDS_MAX = 300;

/**
 * The address that Discord's app hands out is answered by an old version of its API, which gives `Retry-After` in
 * milliseconds. And without `wait`, it replies with success before it has saved the message.
 */
export function discordAddress(url: string): string {
  const address = new URL(url);
  if (DISCORD_HOST.test(address.hostname))
    address.pathname = address.pathname.replace(WEBHOOK_PATH, '/api/v10/webhooks/');
  address.searchParams.set('wait', 'true');
  return address.href;
}

/** A proxy for Discord may know only the old address, so that is kept, and its replies may count in milliseconds. */
export function discordRetryAfter(url: string, header: string | undefined): string | undefined {
  const isOld = WEBHOOK_PATH.test(new URL(discordAddress(url)).pathname);
  return isOld && Number(header) > SECONDS_MAX ? String(Number(header) / 1000) : header;
}

/** Discord refuses a whole message if its link has a host such as `buildbox` or `localhost`. */
export const discordTakesLink = (link: string): boolean =>
  URL.canParse(link) && /^(?:(?:[a-z\d-]+\.)+[a-z][a-z\d-]+|\d+(?:\.\d+){3})$/.test(new URL(link).hostname);
