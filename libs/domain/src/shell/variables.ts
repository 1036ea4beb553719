import type { Assignment, Command } from 'unbash';
import { splitAtEquals } from './options.js';
import { nameSet, readWord, unknownWords, type Setting, type Word } from './word.js';

const HARMLESS = nameSet(`CI LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE
  RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE`);

/** Makefiles and scripts paste these into commands, so they are harmless only with a plain value. */
const HARMLESS_IF_PLAIN = nameSet(`NODE_ENV BABEL_ENV PORT DEBUG VERBOSE LOG_LEVEL NODE_NO_WARNINGS PYTHONHASHSEED
  PYTHONUTF8 PYTHONIOENCODING PYTHONFAULTHANDLER FLASK_DEBUG RUST_TEST_THREADS RUST_MIN_STACK CARGO_TERM_COLOR
  CARGO_INCREMENTAL GOOS GOARCH GOMAXPROCS CGO_ENABLED`);

/** These choose a database and its credentials, so they are harmless only if they choose a local one. */
const STAGES = nameSet('RAILS_ENV RACK_ENV MIX_ENV APP_ENV FLASK_ENV SPRING_PROFILES_ACTIVE ASPNETCORE_ENVIRONMENT');

const USUAL_LOOP_NAMES = nameSet('FILE DIR NAME LINE ITEM REPLY');
const LOWER_CASE_SETTINGS = /^(?:c?d?path|fpath|histchars|auto_resume|npm_.*|yarn_.*|.*_proxy)$/;

const isHarmless = (name: string): boolean => HARMLESS.has(name) || /^LC_[A-Z]+$/.test(name);

export function isHarmlessToAssign([name, { text, expansion }]: Setting): boolean {
  if (isHarmless(name)) return true;
  if (expansion) return false;
  if (STAGES.has(name)) return /^(?:test(?:ing)?|dev(?:elopment)?|local)$/i.test(text);
  return HARMLESS_IF_PLAIN.has(name) && /^(?!-)[\w.,:*-]*$/.test(text);
}

/** A loop exports nothing, so its variable matters only if the shell or the environment already uses the name. */
export function isHarmlessToBind(name: string): boolean {
  if (isHarmless(name) || USUAL_LOOP_NAMES.has(name)) return true;
  return /^(?:[a-z_][a-zA-Z\d_]*|[A-Z])$/.test(name) && !/^_+[A-Z]/.test(name) && !LOWER_CASE_SETTINGS.test(name);
}

export const UNKNOWN_VALUE = unknownWords('$');

export const assignedValue = ({ value, append }: Assignment): Word =>
  value.type === 'Word' && !append ? readWord(value) : UNKNOWN_VALUE;

export function settingsOf({ prefix }: Command): Setting[] {
  return prefix.flatMap((each): Setting[] => (each.type === 'Assignment' ? [[each.name, assignedValue(each)]] : []));
}

/** Those of a program's arguments that are written as `NAME=value`. */
export function settingsIn(words: readonly Word[]): Setting[] {
  return words.flatMap((word): Setting[] => {
    const [name, text] = splitAtEquals(word.text);
    return text === undefined ? [] : [[name, { ...word, text }]];
  });
}
