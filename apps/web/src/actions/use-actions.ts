import { useCallback, useEffect, useEffectEvent, useState } from 'react';
import type { ActionView } from '#domain/projections/views/action-view';
import { asFailure, type Failure, request } from '../server/api.js';
import type { Fetched } from '../server/use-fetched.js';

const LOOK_MS = 500;
const RETRY_MS = 3000;

/** A run's actions, newest first. Whenever its `seq` has moved on, only what has changed is fetched. */
export function useActions(runId: string, seq: number): Fetched<readonly ActionView[]> {
  const [result, setResult] = useState<{ value?: ActionView[]; failure?: Failure }>();
  const [reloads, setReloads] = useState(0);
  const latestSeq = useEffectEvent(() => seq);
  useEffect(() => {
    const known = new Map<string, ActionView>();
    let [from, more, wanted] = [1, true, true];
    let timer: number | undefined;
    const look = async () => {
      let waitMs = LOOK_MS;
      try {
        if (more || from <= latestSeq()) {
          const page = await request('GET /api/runs/{run}/actions', { run: runId, query: { from } });
          for (const action of page.actions) known.set(action.actionId, action);
          ({ next: from, more } = page);
          if (more) waitMs = 0;
          else if (wanted) setResult({ value: [...known.values()].sort((one, other) => other.seq - one.seq) });
        }
      } catch (error) {
        if (wanted) setResult((before) => ({ ...before, failure: asFailure(error) }));
        waitMs = RETRY_MS;
      }
      if (wanted) timer = window.setTimeout(() => void look(), waitMs);
    };
    void look();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [runId, reloads]);
  return { ...result, reload: useCallback(() => setReloads((count) => count + 1), []) };
}
