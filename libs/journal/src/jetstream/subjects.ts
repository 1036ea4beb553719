const END = '~';
/** The NATS files that Belay ships lead this subject to every node's settings. */
export const NODE_SETTINGS_SUBJECT = 'belay-nodes.settings';

/** A name takes one token for each character, so that the server can find the names with a prefix by a wildcard. */
export class Subjects {
  private readonly root: string;

  constructor(jetStream: string) {
    this.root = `belay-journal.${jetStream}`;
  }

  get all(): string {
    return `${this.root}.>`;
  }

  get catalogue(): string {
    return `${this.root}.catalogue`;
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
