// Long work is a generator that yields wherever it may pause. Its caller either finishes it, or lets others run between.

export function* mapInSteps<From, To>(items: readonly From[], map: (item: From) => To): Generator<void, To[]> {
  const mapped: To[] = [];
  for (const item of items) {
    mapped.push(map(item));
    yield;
  }
  return mapped;
}

export function finish<Result>(steps: Generator<void, Result>): Result {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** Awaited often by long work that is asynchronous. It lets others run when it is time. */
export type Turn = () => Promise<void> | undefined;
