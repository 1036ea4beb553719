import { useEffect, useState } from 'react';
import type { AgentView } from '#domain/projections/views/views';
import { serverTime } from '../ui/format.js';
import type { LiveTerminal } from './use-terminal.js';

/** The page's copy of the server's time can be this far behind. */
const CLOCK_LAG_MS = 3000;

/** What became of this page's hand, or of its request for it, when that was not its own doing. */
export function useHandNews({ attachment, connection, agent, holdsHand, exit }: LiveTerminal) {
  const [news, setNews] = useState<string>();
  const asked = connection !== undefined && agent?.handRequest?.connection === connection;
  // While attached with no word of the agent, nothing is known to have changed.
  const standing = connection && !agent ? 'unknown' : holdsHand ? 'holds' : asked ? 'asked' : 'none';
  const [last, setLast] = useState({ standing, agent });

  if (standing !== 'unknown' && standing !== last.standing) {
    setLast({ standing, agent });
    const gaveUp = attachment.lastHandAction === 'release' || attachment.lastHandAction === 'grant';
    if (standing !== 'none' || gaveUp || exit || last.standing === 'unknown') setNews(undefined);
    else if (last.standing === 'asked') setNews(requestEndInWords(last.agent, connection ? agent : undefined));
    else
      setNews(
        `You have lost the hand${connection ? '' : ', because the connection broke'}. Once it is free, the policy answers again.`,
      );
  }
  const hasHand = last.standing === 'holds';
  useEffect(() => {
    if (hasHand && attachment.lastHandAction === 'request') attachment.focus();
  }, [attachment, hasHand]);
  return { news, dismiss: () => setNews(undefined) };
}

function requestEndInWords(then: AgentView | undefined, now: AgentView | undefined): string {
  if (!now || !then?.handRequest) return 'Your request for the hand was lost with the connection.';
  const holder = then.holder ?? 'Its holder';
  if (now.hand?.connection !== then.hand?.connection) return `${holder} let go of the hand without passing it to you.`;
  const mayHaveLapsed = serverTime.get() + CLOCK_LAG_MS > Date.parse(then.handRequest.lapsesAt);
  return mayHaveLapsed ? `${holder} did not pass you the hand in time.` : `${holder} declined to pass you the hand.`;
}
