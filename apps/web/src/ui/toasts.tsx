import { useEffect } from 'react';
import { Sentence } from './format.js';
import { IconButton } from './icon.js';
import { Note, type Tone } from './note.js';
import { Store, useStore } from './store.js';

const SHOWN_MS = 4000;

interface Toast {
  readonly tone: Tone;
  readonly title: string;
  readonly text?: string;
  readonly link?: { readonly text: string; readonly href: string } | undefined;
}

const toasts = new Store<readonly (Toast & { readonly id: number })[]>([]);
let lastId = 0;

const dismiss = (id: number) => toasts.set(toasts.get().filter((shown) => shown.id !== id));

/** A failure stays until it is dismissed, because the card or page that it is about may be gone. */
export function toast(added: Toast): void {
  const id = ++lastId;
  const others = toasts.get().filter(({ title, text }) => title !== added.title || text !== added.text);
  toasts.set([...others, { ...added, id }]);
  if (added.tone !== 'bad') setTimeout(() => dismiss(id), SHOWN_MS);
}

export function Toasts() {
  // They are for whoever was signed in, and the next person may be another.
  useEffect(() => toasts.set([]), []);
  // The page that a toast links to says more, and stays up to date.
  useEffect(() => {
    const onArrival = () => toasts.set(toasts.get().filter(({ link }) => link?.href !== location.hash));
    addEventListener('hashchange', onArrival);
    return () => removeEventListener('hashchange', onArrival);
  }, []);
  return (
    <div className="toasts" role="log" aria-label="Outcomes">
      {useStore(toasts).map(({ id, tone, title, text, link }) => (
        <Note key={id} tone={tone} action={<IconButton icon="cross" label="Dismiss" onClick={() => dismiss(id)} />}>
          <strong>{title}</strong>
          {text && (
            <p>
              <Sentence text={text} /> {link && <a href={link.href}>{link.text}</a>}
            </p>
          )}
        </Note>
      ))}
    </div>
  );
}
