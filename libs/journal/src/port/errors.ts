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
      | 'journal_missing'
      | 'journal_lost'
      | 'not_a_journal'
      | 'journal_too_new'
      | 'journal_file_damaged'
      | 'journal_unusable',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A file of an open journal is no longer what was opened, so nothing more is stored. */
export class JournalDisplaced extends Error {
  override readonly name = 'JournalDisplaced';
  readonly code = 'journal_displaced';

  constructor(file: string, how: string) {
    super(
      `${file} was ${how} while the journal was open. Move that very file back and use \`belay thaw\`, or else ` +
        'stop the server, restore a backup if events are missing, and start it again.',
    );
  }
}

/** The server stored nothing of a commit, and would refuse it again. The message names the fix. */
export class CommitTooLarge extends Error {
  override readonly name = 'CommitTooLarge';
}
