import { useCallback, useState } from 'react';
import { Section } from './section.js';
import { type Column, sum } from './columns.js';

const PLOT = { left: 40, top: 10, height: 180, below: 26 };
const LABEL_PX = 56;
const BAR_PX_MAX = 56;

interface BarChartProps {
  title: string;
  /** The table's heading for the column labels, such as "Day". */
  axis: string;
  series: readonly { readonly key: string; readonly name: string }[];
  columns: readonly Column[];
  /** For amounts that are not counts, and may be far below 1. */
  inWords?: (amount: number) => string;
}

/** Stacked bars, and the same figures as a table. */
export function BarChart({ title, axis, series, columns, inWords }: BarChartProps) {
  const [width, setWidth] = useState(0);
  const measure = useCallback((box: HTMLDivElement) => {
    const layout = new ResizeObserver(() => setWidth(box.clientWidth));
    layout.observe(box);
    return () => layout.disconnect();
  }, []);

  const tick = roundStep(Math.max(inWords ? 0.01 : 1, ...columns.map(({ counts }) => sum(counts) / 4)));
  const exact = inWords ?? ((count: number) => count.toLocaleString());
  const y = (count: number) => PLOT.top + PLOT.height * (1 - count / (tick * 4));
  const slot = Math.max(1, (width - PLOT.left) / columns.length);
  const bar = Math.min(slot * 0.7, BAR_PX_MAX);
  const labelEvery = Math.ceil(LABEL_PX / slot);

  const legend = series.length > 1 && (
    <ul className="legend">
      {series.map(({ key, name }) => (
        <li key={key} data-series={key}>
          {name}
        </li>
      ))}
    </ul>
  );

  return (
    <Section title={title} aside={legend} panel>
      <div ref={measure}>
        <svg className="chart" height={PLOT.top + PLOT.height + PLOT.below} role="img" aria-label={`${title}, as bars`}>
          {[0, 1, 2, 3, 4].map((step) => (
            <g key={step} transform={`translate(0 ${y(step * tick)})`}>
              <line x1={PLOT.left} x2={width} />
              <text x={PLOT.left - 8} dy="0.32em" textAnchor="end">
                {inWords?.(step * tick).replace(/\.00$/, '') ??
                  (step * tick).toLocaleString(undefined, { notation: 'compact' })}
              </text>
            </g>
          ))}
          {columns.map(({ label, counts }, column) => (
            <g key={column} transform={`translate(${PLOT.left + slot * (column + 0.5)} 0)`}>
              {series.map(({ key, name }, index) => {
                const count = counts[index] ?? 0;
                const top = y(sum(counts.slice(0, index + 1)));
                return (
                  count > 0 && (
                    <rect key={key} data-series={key} x={-bar / 2} y={top} width={bar} height={y(0) - y(count)}>
                      <title>{`${label}, ${name}: ${exact(count)}`}</title>
                    </rect>
                  )
                );
              })}
              {column % labelEvery === 0 && (
                <text y={y(0) + 18} textAnchor="middle">
                  {label}
                </text>
              )}
            </g>
          ))}
        </svg>
      </div>
      <details>
        <summary>Show as a table</summary>
        <table aria-label={title}>
          <thead>
            <tr>
              {[axis, ...series.map(({ name }) => name)].map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {columns.map(({ label, counts }, column) => (
              <tr key={column}>
                <th scope="row">{label}</th>
                {counts.map((count, index) => (
                  <td key={index}>{exact(count)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </Section>
  );
}

/** Rounds up to a number that reads well on an axis, such as 3, 20 or 500. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 3, 4, 5, 6, 8].find((factor) => factor * power >= least) ?? 10);
}
