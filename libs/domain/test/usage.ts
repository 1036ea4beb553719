/** A process's total for one model. All its tokens are input, unless `more` says otherwise. */
export const spent = (inputTokens, more = {}) => ({
  model: 'large',
  requests: 1,
  ...{ inputTokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, costMicros: null },
  ...more,
});

/** The runner reports these totals of the agent's current process. */
export const reports = (scenario, agentId, ...models) =>
  scenario.facts(scenario.fact('UsageReported', { agentId, models }));
