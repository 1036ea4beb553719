import { type ReactNode, useEffect, useId, useRef, useState } from 'react';

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form method="dialog" className="stack">
        <h2 id={titleId}>{title}</h2>
        {children}
      </form>
    </dialog>
  );
}

interface ConfirmProps {
  question: string;
  consequence: string;
  verb: string;
  disabled: boolean;
  onConfirm: () => void;
  children: ReactNode;
}

/** A button that asks for confirmation first, for an action that cannot be undone. */
export function ConfirmButton({ question, consequence, verb, disabled, onConfirm, children }: ConfirmProps) {
  const [asking, setAsking] = useState(false);
  const confirm = () => {
    setAsking(false);
    onConfirm();
  };
  return (
    <>
      <button disabled={disabled} onClick={() => setAsking(true)}>
        {children}
      </button>
      {asking && (
        <Dialog title={question} onClose={() => setAsking(false)}>
          <p className="muted">{consequence}</p>
          <div className="row end">
            <button>Cancel</button>
            <button type="button" className="primary" disabled={disabled} onClick={confirm}>
              {verb}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
