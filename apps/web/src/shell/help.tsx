import { Dialog } from '../ui/dialog.js';

const SHORTCUTS = [
  [['j', 'k'], 'Select the next or the previous prompt'],
  [['a'], 'Allow the selected prompt'],
  [['d'], 'Deny the selected prompt'],
  [['t'], "Open the selected prompt's terminal"],
  [['/'], 'Search a terminal'],
  [['Ctrl', ']'], 'Move the focus out of a terminal'],
  [['?'], 'Show this list'],
] as const;

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="facts">
        {SHORTCUTS.map(([keys, meaning]) => (
          <div key={meaning}>
            <dt className="row">
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <p className="muted small">
        A key answers only the prompt that you selected, once its buttons show their keys. The next prompt is never
        selected for you.
      </p>
      <div className="row end">
        <button>Close</button>
      </div>
    </Dialog>
  );
}
