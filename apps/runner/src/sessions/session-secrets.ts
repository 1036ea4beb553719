import type { LaunchSpec } from '#domain/launch';
import { Redactor, secretsIn } from '#domain/redaction/redactor';
import type { Notes } from '#platform/notes';

export function secretsOf({ secrets, env }: LaunchSpec): string[] {
  return [...secrets, ...secretsIn(env)];
}

export function redactorFor(spec: LaunchSpec): Redactor {
  return new Redactor(secretsOf(spec));
}

/** All that must never be shown of a session: the secrets of its launches, and those that were typed to it. */
export class SessionSecrets {
  redactor: Redactor;

  constructor(private readonly notes: Notes) {
    this.redactor = new Redactor(notes.get('secrets') ?? []);
  }

  add(...secrets: readonly string[]): void {
    const before = this.redactor;
    this.redactor = before.with(...secrets);
    if (this.redactor !== before) this.notes.set('secrets', this.redactor.knownSecrets());
  }
}
