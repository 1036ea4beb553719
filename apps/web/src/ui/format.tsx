import { Store, useStore } from './store.js';

const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** A phone's clock may be wrong, so elapsed times are measured against the server's. */
export const serverTime = new Store(Date.now());

export const pluralize = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;

/** No line breaks between a number and its unit. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 60) return `${seconds}\u00a0s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}\u00a0min`;
  if (seconds >= 48 * 3600) return `${Math.floor(seconds / 86_400)}\u00a0days`;
  const minutes = Math.floor(seconds / 60) % 60;
  return `${Math.floor(seconds / 3600)}\u00a0h${minutes > 0 ? ` ${minutes}\u00a0min` : ''}`;
}

export function Elapsed({ at }: { at: string }) {
  return <time dateTime={at}>{duration(useStore(serverTime) - Date.parse(at))}</time>;
}

export function DateTime({ at }: { at: string }) {
  return <time dateTime={at}>{DATE_TIME.format(new Date(at))}</time>;
}

/** A path that is cut at its start if it does not fit, since its end tells one project from another. */
export function Folder({ path }: { path: string }) {
  return (
    <span className="folder one-line" title={path}>
      <bdi dir="ltr">{path}</bdi>
    </span>
  );
}

/** Shows what is between backticks as code. Use it for Belay's own messages, never for an agent's text. */
export function Sentence({ text }: { text: string }) {
  return text.split('`').map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
