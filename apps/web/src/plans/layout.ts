/** A node grows taller than this to hold its text. */
export const NODE = { width: 208, height: 64 };
const GAP = { x: 56, y: 14 };

export interface GraphNode {
  readonly id: string;
  readonly dependsOn: readonly string[];
}

/**
 * Puts each task one column after its last dependency. An edge that skips columns gets a row of its own in each, so
 * that it never seems to end at a task which it only passes. `tasks` must list each task after its dependencies.
 */
export function layOut(tasks: readonly GraphNode[], nodeHeights: readonly number[]) {
  const heights: number[] = [];
  const reserve = (column: number, height: number) => {
    const y = heights[column] ?? 0;
    heights[column] = y + height + GAP.y;
    return { column, x: column * (NODE.width + GAP.x), y };
  };
  const places = new Map<string, ReturnType<typeof reserve>>();
  for (const [index, { id, dependsOn }] of tasks.entries()) {
    places.set(
      id,
      reserve(
        Math.max(0, ...dependsOn.map((other) => (places.get(other)?.column ?? 0) + 1)),
        nodeHeights[index] ?? NODE.height,
      ),
    );
  }

  const edges = tasks.flatMap(({ id: to, dependsOn }) =>
    dependsOn.flatMap((from) => {
      const [start, end] = [places.get(from), places.get(to)];
      if (!start || !end) return [];
      let y = start.y + NODE.height / 2;
      let path = `M${start.x + NODE.width} ${y}`;
      for (let column = start.column + 1; column <= end.column; column++) {
        const next = column === end.column ? { x: end.x, y: end.y + NODE.height / 2 } : reserve(column, 0);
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
