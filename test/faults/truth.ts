/** What an agent wrote down of all that it read. */
export const logOf = (user, agent) =>
  (user.file(`${agent}.log`) ?? '')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Every byte that the agent read has its own decision, made before it, and every outcome in the journal is true. */
export function expectTruth(user, agent, events) {
  const own = events.filter(({ data }) => data.agentId === agent);
  const of = (type) => own.filter((event) => event.type === type);
  const numberOf = new Map(
    of('PromptDetected').map(({ data }) => [data.promptId, Number(/item (\d+)/.exec(data.subject)?.[1])]),
  );
  const verdicts = new Map(
    own.filter(({ data }) => data.finding).map(({ data }) => [data.deliveryId, data.finding.verdict]),
  );
  const readings = logOf(user, agent).filter(({ done }) => !done);
  const decisions = of('DecisionMade').map(({ at, data }) => ({
    number: numberOf.get(data.promptId),
    read: data.decision === 'allow' ? 'y\n' : 'n\n',
    verdict: verdicts.get(data.deliveryId),
    at: Date.parse(at),
  }));
  const wasRead = ({ number, verdict }) =>
    verdict === 'written' || (verdict === 'unknown' && number <= readings.length);
  const written = decisions.filter(wasRead);
  const essence = ({ number, read }) => ({ number, read });

  expect(decisions.filter(({ verdict }) => verdict === undefined)).toEqual([]);
  expect(readings.map(essence)).toEqual(written.slice(0, readings.length).map(essence));
  expect(readings.filter(({ at }, index) => at < written[index].at)).toEqual([]);
  return { read: readings.length, written: written.length };
}
