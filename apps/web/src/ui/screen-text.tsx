import { type ReactNode, useLayoutEffect, useRef } from 'react';

/** A terminal's screen as text, scrolled to the bottom, where agents draw their dialogs. */
export function ScreenText({ caption, text, link }: { caption: string; text: string; link?: ReactNode }) {
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (box.current) box.current.scrollTop = box.current.scrollHeight;
  }, [text]);
  return (
    <div className="screen">
      <div className="screen-head">
        <span>{caption}</span>
        {link}
      </div>
      <pre ref={box} tabIndex={0} role="group" aria-label={caption}>
        {text.trimEnd()}
      </pre>
    </div>
  );
}
