export type ArchiveErrorCode =
  'before_the_run' | 'event_misplaced' | 'export_damaged' | 'export_too_new' | 'not_an_export' | 'run_too_large';

/** A question that an archive cannot answer. Its message names the cause and the fix. */
export class ArchiveError extends Error {
  constructor(
    readonly code: ArchiveErrorCode,
    message: string,
  ) {
    super(message);
  }
}
