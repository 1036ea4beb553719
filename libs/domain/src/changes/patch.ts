export const FILE_BYTES_MAX = 8 * 2 ** 20;
export const FILE_PATCH_BYTES_MAX = 512 * 1024;
export const PATCH_BYTES_MAX = 8 * 2 ** 20;
export const PATCH_FILES_MAX = 5000;

export type LeftOut =
  | 'binary'
  | 'secret'
  | 'filtered'
  | 'large_file'
  | 'large_change'
  | 'patch_full'
  | 'large_folder'
  | 'repository'
  | 'unreadable';

export interface ChangedFile {
  /** From the top of the repository. */
  readonly path: string;
  /** Its earlier path, if it was renamed. */
  readonly from?: string | undefined;
  /** Lines. Null if they were not counted, as in a binary file. */
  readonly added: number | null;
  readonly removed: number | null;
  /** In git's format. Empty if it was left out. */
  readonly patch: string;
  /** Given if the patch is not UTF-8. Each of its characters is then one byte. */
  readonly encoding?: 'latin1' | undefined;
  readonly redacted?: boolean | undefined;
  readonly leftOut?: LeftOut | undefined;
}

/** What changed in one working tree, as it is stored. */
export interface Patch {
  readonly version: 1;
  readonly files: readonly ChangedFile[];
  /** How many more files changed. */
  readonly unlisted: number;
}
