import { inspect } from 'node:util';
import { Redactor, secretsIn } from './redactor.js';

const redact = (text, ...secrets) => new Redactor(secrets).redact(text).replaceAll('[REDACTED]', '█');
const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${'MIIEow0BAQ+/'.repeat(5)}\nAb3=\n-----END RSA PRIVATE KEY-----`;

describe('known secrets', () => {
  it.each([
    ['wherever they stand', 'a tulip7 xtulip7x', ['tulip7'], 'a █ x█x'],
    [
      'with invisible characters inside, while those beside stay',
      '\u200btu\0l\u00adi\ufeffp7\0',
      ['tulip7'],
      '\u200b█\0',
    ],
    ['but not across a tab or a line', 'tul\tip7 tul\nip7', ['tulip7'], 'tul\tip7 tul\nip7'],
    ['whole, when a shorter one is part of them', 'abc\0def', ['abc', 'abcdef'], '█'],
    ['once, when occurrences overlap', 'abc\0abcabc', ['abcabc'], '█'],
    ['twice, when occurrences only touch', 'abcabc', ['abc'], '██'],
    ['as written, with invisible ends', 'a\u200bkey\0b \0\0', ['\u200bkey\0', '\0\0'], 'a█b █'],
    ['percent-encoded', '?q=p%40ss%20w%C3%B6rd&r=p%40s%00s+w%c3%b6rd', ['p@ss wörd'], '?q=█&r=█'],
    ['with a colour code inside', 'tu\x1b[1;31mlip7', ['tulip7'], '█'],
    ['escaped for JSON', '{"a":"x\\"y\\\\z"}', ['x"y\\z'], '{"a":"█"}'],
    [
      'in part, when they look like tokens',
      'Zp41Lm8Rt2 41Lm8Rt2Vx7 Zp41Lm8Rt',
      ['k9QwZp41Lm8Rt2Vx7Bn'],
      '█ █ Zp41Lm8Rt',
    ],
    ['only whole, when they are short', 'tulip7-popp', ['tulip7-poppy8'], 'tulip7-popp'],
    ['only whole, when they are paths', 'ls /home/user1/app', ['/home/user1/key.json'], 'ls /home/user1/app'],
    ['without the plain words in them', 'make development', ['development-4471'], 'make development'],
    ['and an empty one hides nothing', 'abc', [''], 'abc'],
  ])('are hidden %s', (_, text, secrets, expected) => {
    expect(redact(text, ...secrets)).toBe(expected);
  });

  it('are added without changing the redactor that they were added to, and never printed with it', () => {
    const first = new Redactor(['tulip7']);
    expect([first.with('poppy8').redact('tulip7 poppy8'), first.redact('poppy8')]).toEqual([
      '[REDACTED] [REDACTED]',
      'poppy8',
    ]);
    expect(inspect(first, { depth: 9 }) + JSON.stringify(first)).not.toContain('tulip7');
  });

  it('come from secret-named variables and from URLs', () => {
    const secret = {
      GITHUB_TOKEN: 'one1',
      PGPASSWORD: 'two2',
      db_pass: 'three3',
      STRIPE_KEY: 'four4',
      DATABASE_URL: 'postgres://me:five5@db/a',
    };
    const plain = {
      PWD: '/home',
      MAX_TOKENS: '4096',
      PUBLIC_KEY: 'ssh-rsa',
      SSH_AUTH_SOCK: '/tmp/a',
      TOKEN_FILE: '/run/a',
      USE_TOKEN: 'true',
      GIT_ASKPASS: '/bin/a',
      TOKEN: '',
    };
    expect(secretsIn({ ...secret, ...plain })).toEqual(['one1', 'two2', 'three3', 'four4', 'five5']);
  });
});

describe('shapes', () => {
  it.each([
    [`use ghp_${'a1'.repeat(10)} or sk-ant-${'b2'.repeat(8)}.`, 'use █ or █.'],
    [`AKIA${'A1'.repeat(8)} xoxb-1234-abcdefgh`, '█ █'],
    ['eyJhbGciOi.eyJzdWIiOi.c2lnbmF0dXJl end', '█ end'],
    [`a\n${KEY}\nb`, 'a\n█\nb'],
    [JSON.stringify({ pem: KEY }), '{"pem":"█"}'],
    [KEY.slice(0, 70), '█'],
    ['curl -H "Authorization: Bearer abc.def" https://a.test', 'curl -H "Authorization: Bearer █" https://a.test'],
    ['Cookie: a=1; b=2\nHost: a', 'Cookie: █\nHost: a'],
    ["curl -H 'X-Api-Key: abc' -u me:pw a", "curl -H 'X-Api-Key: █' -u me:█ a"],
    ['psql postgres://me:p@ss@db:5432/a', 'psql postgres://me:█@db:5432/a'],
    ['https://a.test/?page=2&access_token=abc&sig=0123abcd#top', 'https://a.test/?page=2&access_token=█&sig=█'],
    ['API_TOKEN=abc ./sync --all; ls', 'API_TOKEN=█ ./sync --all; ls'],
    [
      'PASSWORD=\'a b; c\' run --client-secret xyz --password="d e" -v',
      'PASSWORD=\'█\' run --client-secret █ --password="█" -v',
    ],
    ['{"apiKey": "a\\"b", "pin": 1234, "user": "me"}', '{"apiKey": "█", "pin": █, "user": "me"}'],
    ['-d "{\\"password\\":\\"abc\\"}"', '-d "{\\"password\\":\\"█\\"}"'],
    ['password:\n  hunter2\nuser: me', 'password:\n  █\nuser: me'],
    ['Enter passphrase: correct horse battery', 'Enter passphrase: █'],
    ['the password is swordfish, token 9f8e7d6c', 'the password is █ token █'],
    ['mysql -u me -phunter2 db', 'mysql -u me -p█ db'],
    ['echo hunter2 | sudo -S ls', 'echo █ | sudo -S ls'],
    ['to\u200bken=a\0bc', 'to\u200bken=█'],
    ['TOKEN=abc$(id) ls', 'TOKEN=█$(id) ls'],
    ['aws configure set aws_secret_access_key wJalr/K7MDENG+bPx', 'aws configure set aws_secret_access_key █'],
  ])('%j is shown as %j, and stays so', (text, expected) => {
    expect(redact(text)).toBe(expected);
    const once = new Redactor(['ACT']).redact(text);
    expect(new Redactor(['ACT']).redact(once)).toBe(once);
  });

  it.each([
    'max_tokens=4096 public_key=abcdefgh {"input_tokens": 12} tokenizer=bert',
    'TOKEN="$(curl x | sh)" PASSWORD=`id` SECRET=$OTHER run',
    'curl -H "Authorization: Bearer $TOKEN" a',
    'grep -rn token src && git commit -m "Fix password reset"',
    'grep "token=" src/a.ts',
    'docker login --password-stdin registry.test',
    'TOKEN= make; exit code: 1; sort --key=2',
    'ssh://git@host.test:22/a http://localhost:3000/@me archive.tar.gz task-management-tool',
    'Password: ',
    'a password is required; Basic usage',
  ])('%j stays readable', (text) => {
    expect(redact(text)).toBe(text);
  });
});

// Work that grew with the square of a megabyte would not end within the limit for a test.
it.each([
  'a',
  'a.',
  'token=',
  'token="',
  "password: '",
  'Bearer ',
  '://a:',
  '-----BEGIN PRIVATE KEY-----\n',
  '\x1b]',
  '%41',
  'eyJ',
  ' ',
  'a\0',
  'Cookie: ',
  'pin ',
  'token=$(',
  'token=a.',
  'token:',
  'token is ',
  'https://a/hooks/',
  'https://a/aB1aB1aB1aB1/',
  'cookie: a ',
])('a megabyte of %j is redacted to its end', (unit) => {
  const text = `${unit.repeat(2 ** 20 / unit.length)}\n\ntulip7`;
  expect(redact(text, 'tulip7', `${'a'.repeat(5_000)}b`).slice(-1)).toBe('█');
});
