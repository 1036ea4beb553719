const DAMAGE = {
  journal_gap: 'that event is missing',
  journal_broken_link: 'that event does not match its hash',
  journal_unreadable: 'that event and those after it cannot be read',
};

/** Stored events are not what was appended. Reading again will not help. */
export class JournalDamaged extends Error {
  override readonly name = 'JournalDamaged';

  constructor(
    readonly code: keyof typeof DAMAGE,
    readonly stream: string,
    readonly seq: number,
    options?: ErrorOptions,
  ) {
    super(`The journal of ${stream} is damaged at event ${seq}: ${DAMAGE[code]}. Restore it from a backup.`, options);
  }
}

/** A store would not open. The message names the cause and the fix. */
export class JournalRefused extends Error {
  override readonly name = 'JournalRefused';

  constructor(
    readonly code:
      'journal_missing' | 'not_a_journal' | 'journal_too_new' | 'journal_file_damaged' | 'journal_unusable',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The server stored nothing of a commit, and would refuse it again. The message names the fix. */
export class CommitTooLarge extends Error {
  override readonly name = 'CommitTooLarge';
}
