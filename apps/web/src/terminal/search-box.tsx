import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { IconButton } from '../ui/icon.js';
import { useShortcuts } from '../ui/shortcuts.js';
import type { Attachment } from './attachment.js';
import { MATCHES_MAX } from './screen.js';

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
  const find = (direction: 'next' | 'previous') => attachment.screen?.find(text, direction);
  const onKey = ({ key, shiftKey }: KeyboardEvent) => {
    if (key === 'Enter') find(shiftKey ? 'previous' : 'next');
  };
  return (
    <div className="search" role="search">
      <span role="status">{text && foundInWords(found)}</span>
      <input
        ref={field}
        type="search"
        aria-label="Search the terminal"
        placeholder="Search"
        value={text}
        onChange={({ target }) => change(target.value)}
        onKeyDown={onKey}
      />
      <IconButton className="" icon="up" label="Previous match" onClick={() => find('previous')} />
      <IconButton className="" icon="down" label="Next match" onClick={() => find('next')} />
    </div>
  );
}

/** The index is -1 for a match that lies past those that were counted. */
function foundInWords({ resultIndex, resultCount }: { resultIndex: number; resultCount: number }): string {
  if (resultCount === 0) return 'No match';
  const count = `${resultCount}${resultCount === MATCHES_MAX ? '+' : ''}`;
  return resultIndex < 0 ? `${count} found` : `${resultIndex + 1} of ${count}`;
}
