import { useCallback, useEffect, useEffectEvent, useState } from 'react';
import type { InputOf, PathOf, ReplyOf } from '#contracts/api/routes';
import { asFailure, type Failure, request } from './api.js';
import { useOverview } from './live.js';

export interface Fetched<Value> {
  readonly value?: Value | undefined;
  readonly failure?: Failure | undefined;
  readonly reload: () => void;
}

/** Fetches a route, and again when `version` changes or a service comes or goes. The last value outlasts an outage. */
export function useFetched<Path extends PathOf<'GET'>>(
  path: Path,
  input: InputOf<`GET ${Path}`>,
  version?: string | number,
): Fetched<ReplyOf<`GET ${Path}`>> {
  const key = path + JSON.stringify(input);
  const load = useEffectEvent(() => request<`GET ${Path}`>(`GET ${path}`, input));
  const [result, setResult] = useState<{ key: string; value?: ReplyOf<`GET ${Path}`>; failure?: Failure }>();
  const [reloads, setReloads] = useState(0);
  const unavailable = useOverview()?.unavailable.join();
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setResult({ key, value }),
      (error: unknown) => {
        const failure = asFailure(error);
        const isOutage = failure.code === 'no_reply' || failure.code.endsWith('_unavailable');
        if (wanted) setResult((before) => ({ ...(isOutage && before?.key === key && before), key, failure }));
      },
    );
    return () => void (wanted = false);
  }, [key, version, reloads, unavailable]);
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return { ...(result?.key === key && result), reload };
}

const REFRESH_MS = 3000;

/** Fetches again every few seconds while `wanted`, for what can change with no word from the server, such as an ended run. */
export function useRefresh({ value, failure, reload }: Fetched<unknown>, wanted: boolean): void {
  useEffect(() => {
    if (!wanted) return undefined;
    const timer = setTimeout(reload, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [wanted, value, failure, reload]);
}
