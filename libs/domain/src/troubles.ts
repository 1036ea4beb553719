// What went wrong with supervision itself, in the words that a status, a timeline and a notice share.

export function lostEventsInWords({ knownSeq }: { readonly knownSeq: number }): string {
  return `The journal has lost events: the runner knew of event ${knownSeq}, which is gone. What they recorded is not known.`;
}

export function silenceInWords(since: number): string {
  return `The runner has not answered since ${new Date(since).toISOString()}.`;
}

export function refusedFactInWords({ factType, code }: { readonly factType: string; readonly code: string }): string {
  return `The runner's report "${factType}" was refused (${code}) and is not in the journal. The agent may be waiting, so look at its terminal.`;
}

export function terminalFailureInWords({ code }: { readonly code: string }): string {
  if (code === 'keeper_lost') return 'The keeper, which is the parent of all agents, died, so it was ended.';
  if (code === 'not_taken_over')
    return "It was ended, since the next runner could not go on with it. The runner's log says why.";
  return `Its terminal could not be read (${code}) and was closed, so no later output or prompt is seen.`;
}
