import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { Icon } from '../ui/icon.js';
import { useShortcuts } from '../ui/shortcuts.js';
import type { Attachment } from './attachment.js';

export function SearchBox({ attachment }: { attachment: Attachment }) {
  const field = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 });
  useShortcuts({ '/': () => field.current?.focus() });
  useEffect(() => {
    const listener = attachment.screen?.search.onDidChangeResults(setFound);
    return () => listener?.dispose();
  }, [attachment]);

  const change = (wanted: string) => {
    setText(wanted);
    attachment.screen?.find(wanted, 'next', true);
  };
  const onKey = ({ key, shiftKey }: KeyboardEvent) => {
    if (key === 'Enter') attachment.screen?.find(text, shiftKey ? 'previous' : 'next');
  };
  const { resultIndex, resultCount } = found;
  return (
    <div className="search" role="search">
      <span role="status">{text && (resultCount > 0 ? `${resultIndex + 1} of ${resultCount}` : 'No match')}</span>
      <input
        ref={field}
        type="search"
        aria-label="Search the terminal"
        placeholder="Search"
        value={text}
        onChange={({ target }) => change(target.value)}
        onKeyDown={onKey}
      />
      <button aria-label="Previous match" onClick={() => attachment.screen?.find(text, 'previous')}>
        <Icon name="up" />
      </button>
      <button aria-label="Next match" onClick={() => attachment.screen?.find(text, 'next')}>
        <Icon name="down" />
      </button>
    </div>
  );
}
