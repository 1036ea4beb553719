import { useCallback, useEffect, useState } from 'react';
import { asFailure, type Failure, get } from './api.js';
import { useOverview } from './live.js';

export interface Fetched<Value> {
  readonly value?: Value | undefined;
  readonly failure?: Failure | undefined;
  readonly reload: () => void;
}

/** Reads a path, and again when `version` changes or a service comes or goes. What was read outlasts an outage. */
export function useFetched<Value>(path: string, version?: string | number): Fetched<Value> {
  const [result, setResult] = useState<{ path: string; value?: Value; failure?: Failure }>();
  const [reloads, setReloads] = useState(0);
  const unavailable = useOverview()?.unavailable.join();
  useEffect(() => {
    let wanted = true;
    get<Value>(path).then(
      (value) => wanted && setResult({ path, value }),
      (error: unknown) => {
        const failure = asFailure(error);
        const isOutage = failure.code === 'no_reply' || failure.code.endsWith('_unavailable');
        if (wanted) setResult((before) => ({ ...(isOutage && before?.path === path && before), path, failure }));
      },
    );
    return () => void (wanted = false);
  }, [path, version, reloads, unavailable]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return { ...(result?.path === path && result), reload };
}
