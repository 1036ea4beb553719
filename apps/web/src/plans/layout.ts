export const NODE = { width: 184, height: 64 };
const GAP = { x: 56, y: 14 };

export interface Linked {
  readonly id: string;
  readonly dependsOn: readonly string[];
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly places: ReadonlyMap<string, { readonly x: number; readonly y: number }>;
  /** SVG paths. */
  readonly edges: readonly { readonly from: string; readonly to: string; readonly path: string }[];
}

/**
 * Puts each task one column after its last dependency. An edge that skips columns gets a row of its own in each, so
 * that it never seems to end at a task which it only passes. Tasks come in the order of their dependencies.
 */
export function layOut(tasks: readonly Linked[]): Layout {
  const heights: number[] = [];
  const take = (column: number, height: number) => {
    const y = heights[column] ?? 0;
    heights[column] = y + height + GAP.y;
    return { column, x: column * (NODE.width + GAP.x), y };
  };
  const places = new Map<string, ReturnType<typeof take>>();
  for (const { id, dependsOn } of tasks) {
    places.set(id, take(Math.max(0, ...dependsOn.map((other) => (places.get(other)?.column ?? 0) + 1)), NODE.height));
  }

  const edges = tasks.flatMap(({ id: to, dependsOn }) =>
    dependsOn.flatMap((from) => {
      const [start, end] = [places.get(from), places.get(to)];
      if (!start || !end) return [];
      let y = start.y + NODE.height / 2;
      let path = `M${start.x + NODE.width} ${y}`;
      for (let column = start.column + 1; column <= end.column; column++) {
        const next = column === end.column ? { x: end.x, y: end.y + NODE.height / 2 } : take(column, 0);
        path += `C${next.x - GAP.x / 2} ${y} ${next.x - GAP.x / 2} ${next.y} ${next.x} ${next.y}`;
        if (column < end.column) path += `h${NODE.width}`;
        y = next.y;
      }
      return [{ from, to, path }];
    }),
  );
  return {
    width: heights.length * (NODE.width + GAP.x) - GAP.x,
    height: Math.max(...heights) - GAP.y + 2,
    places,
    edges,
  };
}
