import type { NotWrittenReason } from '../../reasons.js';

/** How long a dialog may outlive its answer before it is raised again, for a person only. */
export const NOT_TAKEN_AFTER_MS = 5000;

/** Raw keys are not in the ledger, so they expire before the supervisor gives up on them and allows another write. */
export const KEYS_LIFE_MS = 1900;

/** A session as the runner sees it just before a write, which may be newer than what the supervisor knew. */
export interface SessionSnapshot {
  readonly time: number;
  readonly epoch: number;
  /** The running process, or null. */
  readonly process: number | null;
  readonly prompt: {
    readonly id: string;
    readonly answered: boolean;
    readonly typedOver: boolean;
    readonly isSilent?: boolean;
  } | null;
}

interface WriteTarget {
  readonly epoch: number;
  readonly process: number;
}

/** Why an answer or a line must not be written now. A line has no `promptId`. */
export function reasonNotToWrite(
  now: SessionSnapshot,
  write: WriteTarget & { readonly promptId: string | null },
): NotWrittenReason | undefined {
  if (write.epoch < now.epoch) return 'old_epoch';
  if (write.process !== now.process) return 'process_gone';
  if (write.promptId === null) return now.prompt && !now.prompt.isSilent ? 'prompt_open' : undefined;
  if (write.promptId !== now.prompt?.id) return 'prompt_gone';
  if (now.prompt.typedOver) return 'typed_over';
  return now.prompt.answered ? 'already_answered' : undefined;
}

/** Why raw keys must not be written now. Keys typed without holding the terminal must not hit an unseen dialog. */
export function reasonNotToType(
  now: SessionSnapshot,
  keys: WriteTarget & { readonly expiresAt: number; readonly chatting: boolean; readonly knownPromptId: string | null },
): NotWrittenReason | undefined {
  if (keys.expiresAt < now.time) return 'fenced';
  if (keys.epoch < now.epoch) return 'old_epoch';
  if (keys.process !== now.process) return 'process_gone';
  const isUnseen = now.prompt && !now.prompt.isSilent && now.prompt.id !== keys.knownPromptId;
  return keys.chatting && isUnseen ? 'prompt_open' : undefined;
}
