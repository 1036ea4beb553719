export interface Host {
  readonly name: string;
  /** Every URL parser finds this same host in the address. */
  readonly plain: boolean;
}

/** The host of a URL or of a bare name, in lower case and ASCII. */
export function hostOf(address: string): Host | undefined {
  const url = /^[a-z][a-z\d+.-]*:\/\//i.test(address) ? address : `https://${address}`;
  if (!URL.canParse(url)) return undefined;
  const { hostname, protocol } = new URL(url);
  const [, authority = ''] = /^[^/]*\/\/([^/?#]*)/.exec(url) ?? [];
  const plain = /^https?:$/.test(protocol) && authority !== '' && !/[\\@%]/.test(authority) && !/\s/.test(url);
  return { name: hostname.toLowerCase().replace(/\.$/, ''), plain };
}

export function fitsHost(pattern: string, name: string): boolean {
  return pattern === '*' || (pattern.startsWith('*.') ? name.endsWith(pattern.slice(1)) : name === pattern);
}
