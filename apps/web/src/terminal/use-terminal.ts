import { useEffect, useState } from 'react';
import { isAgentAlive } from '#domain/projections/views/describe-status';
import { useConnected, useKnownOverview, useMayAct } from '../server/live.js';
import { type AgentAddress, isSameAgent } from '../ui/routes.js';
import { useStore } from '../ui/store.js';
import { Attachment } from './attachment.js';

export type LiveTerminal = ReturnType<typeof useTerminal>;

/** Keeps one agent's terminal attached, and takes keys only while it is known who holds it. */
export function useTerminal({ runId, agentId }: AgentAddress, { isTile = false } = {}) {
  const [attachment] = useState(() => new Attachment({ runId, agentId }, isTile));
  const { connection, exit, refusal } = useStore(attachment.state);
  const [overview, connected, mayAct] = [useKnownOverview(), useConnected(), useMayAct()];
  const isThis = (other: AgentAddress | null) => isSameAgent(attachment.agent, other);
  const agent = overview?.agents.find(isThis);
  const typing = mayAct && connection !== undefined && agent !== undefined;
  const holdsHand = typing && agent.hand?.connection === connection && agent.hand.mode === 'hold';
  const startedAgain = exit !== undefined && agent !== undefined && isAgentAlive(agent);

  // A terminal may be silent for hours, so a dead connection is detected by the overview's socket instead.
  useEffect(() => {
    if (connected) attachment.attach();
    return () => attachment.detach();
  }, [attachment, connected]);
  useEffect(() => {
    if (startedAgain) attachment.attach();
  }, [attachment, startedAgain]);
  useEffect(() => attachment.permit({ typing, holdsHand }), [attachment, typing, holdsHand]);

  const prompts = overview?.prompts.filter(isThis) ?? [];
  const present = overview?.present.filter(({ terminal }) => isThis(terminal)) ?? [];
  return { attachment, connection, exit, refusal, agent, prompts, present, typing, holdsHand };
}
