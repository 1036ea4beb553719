import { type ReactNode, useRef, useState } from 'react';

/** Long enough for a person to notice a change and hold back a press that was meant for something else. */
export const TIME_TO_SEE_MS = 700;

interface OnceButtonProps {
  disabled?: boolean;
  onPress: () => Promise<unknown>;
  children: ReactNode;
}

/** A button for which two quick presses count as one: it takes no more until its work is done and can have been seen. */
export function OnceButton({ disabled, onPress, children }: OnceButtonProps) {
  const [busy, setBusy] = useState(false);
  // A second press can come before `busy` has been rendered.
  const pressed = useRef(false);
  const press = () => {
    if (pressed.current || disabled) return;
    setBusy((pressed.current = true));
    void onPress().finally(() => setTimeout(() => setBusy((pressed.current = false)), TIME_TO_SEE_MS));
  };
  // Not `disabled`, which would lose the keyboard's focus.
  return (
    <button aria-disabled={busy || disabled} onClick={press}>
      {children}
    </button>
  );
}
