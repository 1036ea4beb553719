import { nameSet } from './word.js';

const HARMLESS = nameSet(`CI LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE
  RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE`);

const USUAL_LOOP_NAMES = nameSet('FILE DIR NAME LINE ITEM REPLY');
const LOWER_CASE_SETTINGS = /^(?:c?d?path|fpath|histchars|auto_resume|npm_.*|yarn_.*|.*_proxy)$/;

export const isHarmlessToAssign = (name: string): boolean => HARMLESS.has(name) || /^LC_[A-Z]+$/.test(name);

/** A loop exports nothing, so its variable matters only if the shell or the environment already uses the name. */
export function isHarmlessToBind(name: string): boolean {
  if (isHarmlessToAssign(name) || USUAL_LOOP_NAMES.has(name)) return true;
  return /^(?:[a-z_][a-zA-Z\d_]*|[A-Z])$/.test(name) && !/^_+[A-Z]/.test(name) && !LOWER_CASE_SETTINGS.test(name);
}
