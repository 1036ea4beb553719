// What every client says beside a verdict. The web app loads this file, so it imports nothing.

export const RUNS_UNASKED =
  'An agent that does not ask may run it, and it is then only recorded. `unasked: ask` would hold it.';
export const VERDICT_UNSURE =
  'The journal holds only a redacted or cut copy of this request, so the live verdict may differ.';
export const BACKTEST_LIMITS = 'Limits are not applied, and paths are resolved as they are now.';
