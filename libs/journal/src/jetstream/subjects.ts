const END = '~';
/** In the NATS config files that Belay ships, every node answers this subject with its settings. */
export const NODE_SETTINGS_SUBJECT = 'belay-nodes.settings';

/** Each character of a stream's name is one token of its subject, so that a wildcard can find names by prefix. */
export class Subjects {
  readonly all: string;
  readonly catalogue: string;
  private readonly root: string;

  constructor(jetStream: string) {
    this.root = `belay-journal.${jetStream}`;
    this.all = `${this.root}.>`;
    this.catalogue = `${this.root}.catalogue`;
  }

  of(kind: 'commits' | 'parts' | '*', stream: string): string {
    return [this.root, kind, ...tokensOf(stream), END].join('.');
  }

  startingWith(prefix: string): string {
    return [this.root, 'commits', ...tokensOf(prefix), '>'].join('.');
  }

  streamOf(subject: string): string {
    const tokens = subject.slice(this.root.length).split('.').slice(2, -1);
    return tokens.map((token) => (token.length > 1 ? String.fromCodePoint(Number(token.slice(1))) : token)).join('');
  }
}

function tokensOf(name: string): string[] {
  return Array.from(name, (character) => (/[\w-]/.test(character) ? character : `u${character.codePointAt(0)}`));
}
