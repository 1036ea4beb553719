import { useEffect, useEffectEvent } from 'react';

/** Whether a key is meant for the page, and not for a field, a terminal, a dialog or the browser. */
export function isShortcut({ target, ctrlKey, metaKey, altKey, isComposing }: KeyboardEvent): boolean {
  const inField = target instanceof Element && target.closest('input:not([type=range]), textarea, select, dialog');
  return !inField && !ctrlKey && !metaKey && !altKey && !isComposing;
}

export function useShortcuts(actions: Readonly<Record<string, () => void>>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actions[event.key];
    if (!action || !isShortcut(event)) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}
