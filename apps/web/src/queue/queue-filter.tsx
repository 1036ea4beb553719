import type { AgentView, PromptView } from '#domain/projections/views/views';

export interface Waiting {
  readonly prompt: PromptView;
  readonly agent: AgentView | undefined;
}

/** An empty text lets everything through. */
export interface Filter {
  readonly text: string;
  readonly folder: string;
  readonly kind: string;
  readonly byFolder: boolean;
}

export const NO_FILTER: Filter = { text: '', folder: '', kind: '', byFolder: false };

export const folderOf = ({ agent }: Waiting): string => agent?.cwd ?? '';
const kindOf = ({ prompt }: Waiting): string => prompt.kind;

export function matches({ text, folder, kind }: Filter, waiting: Waiting): boolean {
  const { prompt, agent } = waiting;
  const about = [prompt.summary, prompt.subject, prompt.id, prompt.agentId, agent?.name, agent?.cwd]
    .join(' ')
    .toLowerCase();
  const hasWords = text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => about.includes(word));
  return hasWords && (!folder || folder === folderOf(waiting)) && (!kind || kind === kindOf(waiting));
}

interface QueueFilterProps {
  all: readonly Waiting[];
  filter: Filter;
  onChange: (filter: Filter) => void;
}

export function QueueFilter({ all, filter, onChange }: QueueFilterProps) {
  const folders = all.map(folderOf).filter(Boolean);
  const choice = (key: 'folder' | 'kind', label: string, values: string[], nameOf = (value: string) => value) => (
    <select
      aria-label={label}
      value={filter[key]}
      onChange={({ target }) => onChange({ ...filter, [key]: target.value })}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {[...new Set([...values, filter[key]])]
        .filter(Boolean)
        .sort()
        .map((value) => (
          <option key={value} value={value}>
            {nameOf(value)} ({values.filter((other) => other === value).length})
          </option>
        ))}
    </select>
  );
  return (
    <div className="queue-filter row" role="search">
      <input
        type="search"
        aria-label="Filter the queue"
        placeholder="Filter by command, agent or folder"
        value={filter.text}
        onChange={({ target }) => onChange({ ...filter, text: target.value })}
      />
      {choice('kind', 'Kind', all.map(kindOf))}
      {(folders.length > 0 || filter.folder) && (
        <>
          {choice('folder', 'Folder', folders, (folder) => shortestEnd(folder, folders))}
          <button aria-pressed={filter.byFolder} onClick={() => onChange({ ...filter, byFolder: !filter.byFolder })}>
            Group
          </button>
        </>
      )}
    </div>
  );
}

/** As much of a folder's end as tells it from the others. */
function shortestEnd(folder: string, others: readonly string[]): string {
  const names = folder.split('/');
  const ends = names.map((_, at) => names.slice(-1 - at).join('/'));
  return ends.find((end) => end && others.every((other) => other === folder || !other.endsWith(`/${end}`))) ?? folder;
}
