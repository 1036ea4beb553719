import { useCallback, useEffect, useState } from 'react';
import { asFailure, type Failure, get } from './api.js';
import { useKnownOverview } from './live.js';

export interface Fetched<Value> {
  readonly value?: Value | undefined;
  readonly failure?: Failure | undefined;
  readonly reload: () => void;
}

/** Reads a path, and again when `version` changes or the server is back. What was read stays until then. */
export function useFetched<Value>(path: string, version?: string | number): Fetched<Value> {
  const [result, setResult] = useState<{ path: string; value?: Value; failure?: Failure }>();
  const [reloads, setReloads] = useState(0);
  const reachable = useKnownOverview() !== undefined;
  useEffect(() => {
    let wanted = true;
    get<Value>(path).then(
      (value) => wanted && setResult({ path, value }),
      (error: unknown) => wanted && setResult({ path, failure: asFailure(error) }),
    );
    return () => void (wanted = false);
  }, [path, version, reloads, reachable]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return { ...(result?.path === path && result), reload };
}
