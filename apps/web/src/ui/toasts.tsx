import { Icon } from './icon.js';
import { Note, type Tone } from './note.js';
import { Store, useStore } from './store.js';
import { Sentence } from './format.js';

const SHOWN_MS = 4000;

interface Toast {
  readonly tone: Tone;
  readonly title: string;
  readonly text?: string;
  readonly link?: { readonly text: string; readonly path: string } | undefined;
}

const toasts = new Store<readonly (Toast & { readonly id: number })[]>([]);
let lastId = 0;

const dismiss = (id: number) => toasts.set(toasts.get().filter((shown) => shown.id !== id));

/** Bad news stays until it is dismissed, since the card or page that it is about may be gone. */
export function toast(news: Toast): void {
  const id = ++lastId;
  const others = toasts.get().filter(({ title, text }) => title !== news.title || text !== news.text);
  toasts.set([...others, { ...news, id }]);
  if (news.tone !== 'bad') setTimeout(() => dismiss(id), SHOWN_MS);
}

export function Toasts() {
  return (
    <div className="toasts" role="log" aria-label="Outcomes">
      {useStore(toasts).map(({ id, tone, title, text, link }) => (
        <Note
          key={id}
          tone={tone}
          action={
            <button className="quiet square" aria-label="Dismiss" onClick={() => dismiss(id)}>
              <Icon name="cross" />
            </button>
          }
        >
          <strong>{title}</strong>
          {text && (
            <p>
              <Sentence text={text} /> {link && <a href={`#${link.path}`}>{link.text}</a>}
            </p>
          )}
        </Note>
      ))}
    </div>
  );
}
