import { type SubmitEvent, useId, useState } from 'react';
import type { Menu, MenuOption } from '#domain/menu';

interface MenuFormProps {
  menu: Menu;
  open: boolean;
  onChoose: (options: (number | string)[]) => void;
}

/** Picking an option sends nothing: only the button does, so a stray tap on a phone answers nothing. */
export function MenuForm({ menu: { options, multiple, hasMore }, open, onChoose }: MenuFormProps) {
  const group = useId();
  const [picked, setPicked] = useState(() => options.flatMap(({ checked }, at) => (checked ? [at + 1] : [])));
  const [unlisted, setUnlisted] = useState('');
  const chosen = [...picked, ...(unlisted.trim() ? [unlisted.trim()] : [])];
  const isReady = open && (multiple || chosen.length === 1);

  const pick = (number: number, isOn: boolean) => {
    if (!multiple) setUnlisted('');
    setPicked([...(multiple ? picked.filter((other) => other !== number) : []), ...(isOn ? [number] : [])]);
  };
  const name = (label: string) => {
    if (!multiple) setPicked([]);
    setUnlisted(label);
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    if (isReady) onChoose(chosen);
  };
  return (
    <form className="menu" autoComplete="off" onSubmit={submit}>
      <fieldset aria-label="Options">
        {options.map((option, at) => (
          <label key={at}>
            <input
              type={multiple ? 'checkbox' : 'radio'}
              name={group}
              checked={picked.includes(at + 1)}
              onChange={({ target }) => pick(at + 1, target.checked)}
            />
            <OptionText option={option} />
          </label>
        ))}
      </fieldset>
      {hasMore && (
        <input
          aria-label="An option that is not listed"
          placeholder="Or the label of one that is not listed"
          autoCapitalize="off"
          value={unlisted}
          onChange={({ target }) => name(target.value)}
        />
      )}
      <button className="primary" aria-disabled={!isReady}>
        {multiple ? `Submit ${chosen.length} ticked` : 'Choose'}
      </button>
    </form>
  );
}

/** For someone who cannot choose. */
export function OptionList({ menu }: { menu: Menu }) {
  return (
    <ul className="menu" aria-label="Options">
      {menu.options.map((option, at) => (
        <li key={at}>
          <OptionText option={option} />
        </li>
      ))}
    </ul>
  );
}

function OptionText({ option: { label, detail } }: { option: MenuOption }) {
  return (
    <span>
      <bdi>{label}</bdi> {detail && <bdi className="muted small">{detail}</bdi>}
    </span>
  );
}
