export function describeError(error: unknown): string {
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
