import fc from 'fast-check';
import { asking } from '../../test/policy.js';
import { displayLine, displayText } from './display.js';
import { Redactor } from './redactor.js';
import { showQuestion, SUBJECT_MAX } from './show-question.js';

const show = (...question) => showQuestion(asking(...question), new Redactor(['tulip7-poppy8']));

describe('a shown question', () => {
  it('says nothing of a credential prompt', () => {
    const shown = show('credential', 'Password for me:', { toolCall: { name: 'a', arguments: {} } });
    expect(shown).toEqual({ summary: 'Sensitive input required', subject: null, toolCall: null });
  });

  it('is redacted before it is cut', () => {
    const { subject } = show('command', `${'a'.repeat(SUBJECT_MAX - 8)}tulip7-poppy8 and more`);
    expect([subject.length, subject.slice(-9)]).toEqual([SUBJECT_MAX, 'a[REDACT…']);
  });

  it('has no half of a secret in a summary that an adapter cut', () => {
    const command = 'deploy --to production --with tulip7-poppy8';
    expect(show('command', command, { summary: `Run: ${command.slice(0, -4)}…` }).summary).toBe(
      'Run: deploy --to production --with [REDACTED]',
    );
  });

  it.each([
    'echo "token=" ; shred x ; echo "y"',
    `sh -c 'echo "a password=";shred x;echo "y"'`,
    'echo password:\nshred x',
    'env -u token -u is -u Bearer shred x',
    'echo Cookie: a; b=1 shred x',
    'echo "password="$(shred x)"a"',
    `${'A_TOKEN=abc ls;'.repeat(40)}echo password:\nshred x`,
    'rm "token=" shred x "y"',
    `echo "token=" ; shred x ; echo "y"${';ls'.repeat(3_000)}`,
  ])('does not let bait hide what runs (%#)', (command) => {
    expect(show('command', command).subject).toContain('shred x');
  });

  it('hides a secret that holds the characters of a chain', () => {
    expect(show('command', "PASSWORD='a; b | c' ./sync").subject).toBe("PASSWORD='[REDACTED]' ./sync");
  });

  it("redacts a tool's arguments together with their names, at any depth", () => {
    const given = {
      password: 'two words',
      note: 'use tulip7-poppy8',
      max_tokens: 9,
      code: 'print(1 + 2)',
      request: { headers: [{ name: 'X-Token', value: 'abc' }], auth: { apiKey: 1234 } },
      argv: ['--token', 'abc', '-v'],
    };
    expect(show('mcp', 'call', { toolCall: { name: 'call', arguments: given } }).toolCall.arguments).toEqual({
      password: '[REDACTED]',
      note: 'use [REDACTED]',
      max_tokens: '9',
      code: 'print(1 + 2)',
      request: '{"headers":[{"name":"X-Token","value":"[REDACTED]"}],"auth":{"apiKey":"[REDACTED]"}}',
      argv: '["--token","[REDACTED]","-v"]',
    });
  });

  it('bounds the number and the length of arguments', () => {
    const many = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`a${at}`, 'x'.repeat(5_000)]));
    const shown = show('mcp', 'call', { toolCall: { name: 'call', arguments: many } }).toolCall.arguments;
    expect([Object.keys(shown).length, shown.a0.length, shown['…']]).toEqual([33, 1_000, '8 more']);
  });
});

describe('displayed text', () => {
  it('shows what would disguise it, and keeps its lines', () => {
    expect(displayText('a\r\x1b[K\u202e\u200b\x9b\nb', 99)).toBe('a\\r\\u{1B}[K\\u{202E}\\u{200B}\\u{9B}\nb');
    expect(displayLine('a\n\tb', 99)).toBe('a\\n\\tb');
  });

  it.each([
    ['abcd', 'abcd'],
    ['abcde', 'abc…'],
    ['😀😀😀😀😀', '😀😀😀…'],
    ['abe\u0301cd', 'ab…'],
    ['a\x1bbc', 'a…'],
  ])('cuts %j to four characters as %j', (text, expected) => {
    expect(displayText(text, 4)).toBe(expected);
  });

  it('is bounded, well formed and the same when displayed again', () => {
    const anyText = fc.string({
      unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom('\n', '\0', '\ud800', '\\')),
    });
    fc.assert(
      fc.property(anyText, fc.nat(12), fc.constantFrom(displayText, displayLine), (text, max, display) => {
        const shown = display(text, max);
        expect([Array.from(shown).length <= max, shown.isWellFormed(), display(shown, max)]).toEqual([
          true,
          true,
          shown,
        ]);
      }),
      { seed: 1 },
    );
  });
});
