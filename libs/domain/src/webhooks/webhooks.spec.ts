import { describeAttempt, outcomeOf, pauseAfter } from './attempt.js';
import { messageFor, requestFor, testMessage } from './message.js';
import { attemptAnswered } from './reply.js';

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

describe('Discord', () => {
  it.each([
    ['https://discord.com/api/webhooks/1/a', 'https://discord.com/api/v10/webhooks/1/a?wait=true'],
    [
      'https://ptb.discordapp.com/api/v6/webhooks/1/a?thread_id=2&wait=false',
      'https://ptb.discordapp.com/api/v10/webhooks/1/a?thread_id=2&wait=true',
    ],
    ['https://proxy.test/api/webhooks/1/a', 'https://proxy.test/api/webhooks/1/a?wait=true'],
  ])('is asked to confirm the message, in a current version: %s', (given, used) => {
    expect(sent('discord', given).url).toBe(used);
  });

  it.each([
    ['https://discord.com/api/webhooks/1/a', '45', 45_000],
    ['https://discord.com/api/webhooks/1/a', '3600', undefined],
    ['https://proxy.test/api/webhooks/1/a', '6457', 6457],
    ['https://proxy.test/api/webhooks/1/a', '2', 2000],
  ])('at %s is waited for after Retry-After: %s', (url, retryAfter, pause) => {
    const attempt = attemptAnswered({ format: 'discord', url, headers: {} }, { status: 429, retryAfter, body: '' });
    expect(pauseAfter(attempt, 1, 0)).toBe(pause);
  });

  it.each([
    ['http://buildbox:7420', false],
    ['http://localhost:7420', false],
    ['http://[::1]:7420', false],
    ['http://buildbox.:7420', false],
    ['http://buildbox.lan:7420', true],
    ['http://10.0.0.5:7420', true],
  ])('gets %s as a link only if it takes it, and else as text', (link, isTaken) => {
    const { body } = requestFor({ format: 'discord', url: 'https://hook.test/' }, testMessage('a', 'now', link));
    const [{ url, footer }] = JSON.parse(body).embeds;
    expect([url, footer?.text]).toEqual(isTaken ? [link, undefined] : [undefined, link]);
  });
});

it.each([
  ['channel_is_archived', 'HTTP 400 (channel_is_archived)'],
  ['{"message":"Invalid Webhook Token","code":50027}', 'HTTP 400 (Invalid Webhook Token, code 50027)'],
  ['{"code":40301,"http":403,"error":"forbidden"}', 'HTTP 400 (forbidden, code 40301)'],
  ['', 'HTTP 400'],
  ['<html>Bad request</html>', 'HTTP 400'],
  ['Cannot POST /api/webhooks/my-own-topic', 'HTTP 400'],
  ['{"error":"no topic my-own-topic","code":7}', 'HTTP 400 (code 7)'],
  ['bad key QzXvKrTw...', 'HTTP 400'],
])("a refusal's reason is told, unless it could quote the request: %j", (body, told) => {
  const headers = { authorization: 'Bearer QzXvKrTwMnBp' };
  const webhook = { format: 'generic', url: 'https://hook.test/api/webhooks/my-own-topic', headers };
  expect(describeAttempt(attemptAnswered(webhook, { status: 400, body }))).toBe(told);
});
