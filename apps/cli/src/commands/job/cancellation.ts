/** Aborts with the signal's name. A second SIGINT or SIGTERM exits at once, without waiting for the run to end. */
export function cancelOnSignals(cancel: AbortController, exitCodeFor: (signal: string) => number): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () =>
      cancel.signal.aborted && signal !== 'SIGHUP' ? process.exit(exitCodeFor(signal)) : cancel.abort(signal),
    );
  }
}
