import { outcomeOf, pauseAfter } from './attempt.js';
import { messageFor, requestFor } from './message.js';

const WORDS = '<!channel> @everyone <@U1> ``` *now* [here](https://a.test) www.b.test & \\n';
const LINK = 'https://belay.test/team/#/prompts/run00001-1';

function sent(format, url = 'https://hook.test/path') {
  const notice = {
    kind: 'pending_decision',
    severity: 'warning',
    runId: 'run00001',
    agentId: '<!here>`',
    promptId: 'run00001-1',
    reason: 'default_action',
    details: WORDS,
  };
  const request = requestFor(
    { format, url },
    messageFor(notice, '2030-01-01T00:00:00.000Z', 'https://belay.test/team/'),
  );
  return { ...request, json: JSON.parse(request.body) };
}

describe("an agent's words stay text", () => {
  it('in Slack, where the only angle brackets are our link', () => {
    const { body, json } = sent('slack');
    expect(body.match(/<[^>]*>/g)).toEqual([`<${LINK}|Open in Belay>`]);
    expect(json.text).toBe('An agent waits for an answer');
    expect(json.blocks.filter(({ text }) => text.text.includes('everyone'))).toMatchObject([
      { text: { type: 'plain_text', emoji: false, text: expect.stringContaining('&lt;!channel&gt;') } },
    ]);
  });

  it('in Discord, inside a code block that they cannot end', () => {
    const { allowed_mentions, content, embeds } = sent('discord').json;
    expect([allowed_mentions, content]).toEqual([{ parse: [] }, undefined]);
    expect(embeds).toMatchObject([
      { url: LINK, description: expect.stringMatching(/^```\n[^`]*@everyone[^`]*\n```$/) },
    ]);
  });

  it('in ntfy, as JSON to its root with no address left whole', () => {
    const { url, json } = sent('ntfy', 'https://hook.test/ntfy/my-topic?auth=x');
    expect(url).toBe('https://hook.test/ntfy/?auth=x');
    expect(json).toEqual({
      topic: 'my-topic',
      title: 'An agent waits for an answer',
      message: expect.stringContaining('(https[:]//a.test) www[.]b.test'),
      priority: 4,
      click: LINK,
    });
  });

  it('in a generic notice, unchanged', () => {
    expect(sent('generic').json).toMatchObject({ details: WORDS, url: LINK, event_id: 'run00001-1' });
  });
});

describe('another try', () => {
  const NOW = Date.parse('2030-01-01T00:00:00Z');
  const answered = (status, retryAfter) => ({ result: 'answered', status, retryAfter });

  it('waits twice as long each time, and then gives up', () => {
    const pauses = [1, 2, 3, 4, 5, 6].map((tries) => pauseAfter({ result: 'not_connected' }, tries, NOW));
    expect(pauses).toEqual([1000, 2000, 4000, 8000, 16_000, undefined]);
  });

  it.each([
    ['30', 30_000],
    ['2.5', 2500],
    ['0', 1000],
    ['soon', 1000],
    ['Tue, 01 Jan 2030 00:01:00 GMT', 60_000],
    ['86400', undefined],
  ])('follows Retry-After: %s', (retryAfter, pause) => {
    expect(pauseAfter(answered(429, retryAfter), 1, NOW)).toBe(pause);
  });

  it.each([
    [answered(204), 'sent'],
    [answered(302), 'failed'],
    [answered(404, '1'), 'failed'],
    [{ result: 'unanswered' }, 'unknown'],
  ])('is not made after %j', (attempt, outcome) => {
    expect([pauseAfter(attempt, 1, NOW), outcomeOf(attempt)]).toEqual([undefined, outcome]);
  });
});
