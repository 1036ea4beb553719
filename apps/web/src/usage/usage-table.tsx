import type { ReactNode } from 'react';
import { modelsInWords, omissionsOf, USAGE_COLUMNS } from '#domain/projections/views/describe-usage';
import type { UsageView } from '#domain/projections/views/usage-view';

interface UsageTableProps {
  label: string;
  /** The heading of the rows' names, such as "Agent". */
  axis: string;
  rows: readonly { readonly key: string; readonly name: ReactNode; readonly usage: UsageView }[];
  total: UsageView;
}

/** Tokens by kind and their cost, and what the total leaves out. */
export function UsageTable({ label, axis, rows, total }: UsageTableProps) {
  const cells = (usage: UsageView) =>
    Object.entries(USAGE_COLUMNS).map(([heading, cell]) => (
      <td key={heading} data-heading={heading}>
        {cell(usage)}
      </td>
    ));
  return (
    <>
      <table className="usage" aria-label={label}>
        <thead>
          <tr>
            {[axis, ...Object.keys(USAGE_COLUMNS)].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, name, usage }) => (
            <tr key={key}>
              <th scope="row">
                {name}
                {axis !== 'Model' && <span className="muted small"> {modelsInWords(usage)}</span>}
              </th>
              {cells(usage)}
            </tr>
          ))}
        </tbody>
        {rows.length > 1 && (
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              {cells(total)}
            </tr>
          </tfoot>
        )}
      </table>
      {omissionsOf(total).length > 0 && <p className="muted small">{omissionsOf(total).join(' ')}</p>}
    </>
  );
}
