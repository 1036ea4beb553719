import { useId, useState } from 'react';
import { Icon } from '../ui/icon.js';
import { type Filters, hrefs } from '../ui/routes.js';

export interface Field {
  /** Its name in the address and in the query. */
  readonly name: string;
  readonly label: string;
  readonly type?: 'date';
  readonly placeholder?: string;
  readonly choices?: readonly string[];
}

export const PERIOD: readonly Field[] = [
  { name: 'since', label: 'From', type: 'date' },
  { name: 'until', label: 'To', type: 'date' },
];

/** The address has whole days in local time, and the server takes times. */
export function queryOf(filters: Filters): Filters {
  const startOf = (day: string | undefined, daysLater: number) => {
    const date = new Date(`${day}T00:00`);
    return Number.isNaN(date.setDate(date.getDate() + daysLater)) ? day : date.toISOString();
  };
  return { ...filters, since: startOf(filters.since, 0), until: startOf(filters.until, 1) };
}

interface FilterFormProps {
  page: 'runs' | 'search';
  filters: Filters;
  fields: readonly Field[];
  /** These are folded away until one is used. */
  more: readonly Field[];
  /** The same was asked for again, which does not change the address. */
  onRepeat: () => void;
}

/** Puts what is asked for into the address, so that it can be shared and Back returns to it. */
export function FilterForm({ page, filters, fields, more, onRepeat }: FilterFormProps) {
  const id = useId();
  const address = hrefs.list(page, filters);
  const [draft, setDraft] = useState({ address, values: filters });
  if (draft.address !== address) setDraft({ address, values: filters });
  const [isOpen, setOpen] = useState(more.some(({ name }) => filters[name]));
  const search = (values: Filters) => {
    const wanted = hrefs.list(page, Object.fromEntries([...fields, ...more].map(({ name }) => [name, values[name]])));
    if (wanted === address) onRepeat();
    else location.assign(wanted);
  };
  const control = ({ name, label, type, placeholder, choices }: Field) => {
    const common = { id: id + name, value: draft.values[name] ?? '' };
    const changed = (value: string) => ({ ...draft.values, [name]: value });
    return (
      <div key={name} className="filter">
        <label htmlFor={common.id} className="muted small">
          {label}
        </label>
        {choices ? (
          <select {...common} onChange={({ target }) => search(changed(target.value))}>
            <option value="">Any</option>
            {choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        ) : (
          <input
            {...common}
            type={type ?? 'search'}
            placeholder={placeholder}
            autoCapitalize="none"
            spellCheck={false}
            onChange={({ target }) => setDraft({ address, values: changed(target.value) })}
          />
        )}
      </div>
    );
  };
  const used = more.filter(({ name }) => filters[name]).length;
  return (
    <form
      role="search"
      className="panel padded stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        search(draft.values);
      }}
    >
      <div className="filters main">
        {fields.map(control)}
        <button className="primary">
          <Icon name="search" /> Search
        </button>
      </div>
      <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>More filters{used > 0 && ` (${used} in use)`}</summary>
        <div className="filters">{more.map(control)}</div>
      </details>
    </form>
  );
}
