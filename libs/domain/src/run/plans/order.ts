interface Node {
  readonly id: string;
  readonly dependsOn: readonly string[];
}

/** Puts each task after its dependencies, and otherwise keeps the order. A cycle is given as its ids: a, b, a. */
export function inDependencyOrder<Task extends Node>(tasks: readonly Task[]): { order: Task[] } | { cycle: string[] } {
  const order: Task[] = [];
  const placed = new Set<string>();
  const isReady = ({ id, dependsOn }: Task) => !placed.has(id) && dependsOn.every((other) => placed.has(other));
  for (let next = tasks.find(isReady); next; next = tasks.find(isReady)) {
    order.push(next);
    placed.add(next.id);
  }
  if (order.length === tasks.length) return { order };

  // Every task that is left waits for another that is left, so following them must lead to a cycle.
  const path: string[] = [];
  for (let task = tasks.find(({ id }) => !placed.has(id)); task;) {
    if (path.includes(task.id)) return { cycle: [...path.slice(path.indexOf(task.id)), task.id] };
    path.push(task.id);
    const waitsFor = task.dependsOn.find((other) => !placed.has(other));
    task = tasks.find(({ id }) => id === waitsFor);
  }
  return { cycle: path };
}

/** The task with this id, and all that depend on it, also by way of others. `tasks` are in dependency order. */
export function withDependents<Task extends Node>(tasks: readonly Task[], id: string): Task[] {
  const ids = new Set([id]);
  for (const task of tasks) if (task.dependsOn.some((other) => ids.has(other))) ids.add(task.id);
  return tasks.filter((task) => ids.has(task.id));
}
