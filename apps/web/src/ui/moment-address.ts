/** A place in a replay that stays the same as its run grows, and in its export. */
export interface MomentAddress {
  /** Without one, it is where `agentId` last finished its turn or was heard of. */
  readonly seq?: number | undefined;
  readonly afterMs?: number | undefined;
  /** The agent whose screen is shown, if it is not that of the last event. */
  readonly agentId?: string | undefined;
}

/** `14` is event 14, `14+1200` is 1.2 s after it, `14/fix` shows the agent "fix" then, and `end/fix` its last words. */
export function formatAddress({ seq, afterMs, agentId }: MomentAddress): string {
  return `${seq ?? 'end'}${afterMs ? `+${afterMs}` : ''}${agentId ? `/${encodeURIComponent(agentId)}` : ''}`;
}

export function parseAddress(text: string): MomentAddress | undefined {
  try {
    const [whole, seq, afterMs = 0, agentId] =
      /^(?:(\d+)(?:\+(\d+))?|end)(?:\/(.+))?$/s.exec(decodeURIComponent(text)) ?? [];
    return whole ? { seq: seq ? Number(seq) : undefined, afterMs: Number(afterMs), agentId } : undefined;
  } catch {
    return undefined;
  }
}
