const NO_ROOM = new Map([
  ['ENOSPC', 'is full'],
  ['EDQUOT', 'is at your quota'],
]);

/** Node's own words for a full disk are a code and the name of a system call. */
export function describeFullDisk(error: unknown): string | undefined {
  const state = NO_ROOM.get(String(errorCode(error)));
  if (state === undefined) return undefined;
  const { path } = error as { path?: string };
  return path === undefined ? `the disk ${state}` : `the disk that holds ${path} ${state}`;
}

export function describeError(error: unknown): string {
  const fullDisk = describeFullDisk(error);
  if (fullDisk) return fullDisk;
  if (typeof error === 'object' && error !== null && 'message' in error) return String(error.message);
  return String(error);
}

export function errorCode(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

/** Undefined if it throws. For a look-up whose failure means only that there is nothing to find. */
export function ignoringErrors<Result>(lookUp: () => Result): Result | undefined {
  try {
    return lookUp();
  } catch {
    return undefined;
  }
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  return ignoringErrors((): unknown => JSON.parse(text));
}
