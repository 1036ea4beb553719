import { Redactor, secretsIn } from './redactor.js';
import { TerminalRedactor } from './terminal-redactor.js';

const KEY = 'q7Lw2Zx9Rk4Tb8Vn1Mc6Yd3H';
const HASH = '9fceb02d0ae598e95dc970b74767f19372d61af8';

/** The text must come out the same whole and as a stream. */
function shown(text, secrets = []) {
  const redactor = new Redactor(secrets);
  const stream = new TerminalRedactor(() => redactor);
  const played = Array.from(text, (character) => stream.push(character)).join('') + stream.end();
  expect(played).toBe(redactor.redact(text));
  return played.replaceAll('[REDACTED]', '█');
}

it.each([
  '--- PASS: TestLogin (0.00s)',
  '    --- PASS: TestToken/expired_v2 (0.01s)',
  '--- PASS: TestOAuth2Login (0.00s)',
  'PASS: test_basic.sh',
  'PASS: t1000-basic.sh 12 - reads a tree',
  '# pass 120',
  'pass: 1204, fail: 0',
  'src/auth/token.ts:12:5 error',
  'src/password.py:1234: note: see here',
  'lib/secret.ex:1204:5: warning',
  'tests/test_token.py::test_refresh_2fa PASSED',
  'test auth::token::expires ... ok',
  'const token = await getToken();',
  'const password = process.env.DB_PASSWORD;',
  'const apiKey = config.get("apiKey");',
  'let secret: Option<String> = None;',
  'token, err := client.Token(ctx)',
  'password := r.FormValue("password")',
  'self.password = password',
  'login(user=user, password=password, token=access_token)',
  'def login(password: str, token: Token | None = None):',
  '  password: string;',
  '  secretKey: Uint8Array;',
  '  password: hashedPassword,',
  '  apiKey: API_KEY,',
  '  MasterUserPassword: !Ref DatabasePassword',
  '  password: optional (asked for if missing)',
  'const user = { name: name, password: storedDigest, role: role };',
  '  token: ${{ secrets.GITHUB_TOKEN }}',
  '  id-token: write',
  "  credentials: 'include',",
  '  "js-tokens": "^4.0.0",',
  '  "jsonwebtoken": "^9.0.2",',
  'cookie@0.7.1 and cookie-signature: 1.2.2',
  "{ password: 'Password is required' }",
  'SyntaxError: Unexpected token: punc',
  'Error: invalid token: signature is invalid',
  'The token is refreshed every hour.',
  '  --token TOKEN      The token to sign in with',
  '  --password         Ask for a password',
  'PASS: signals.exp: pass=0: continue',
  'throw new Error(constants_1.ERRORS.InvalidSocks5HandshakeVersion);',
  '<a accesskey="n" href="next.html">',
  'Unpacking libsecret-1-0:amd64 (0.20.5-3) ...',
  'generated code: output=da39a3ee5e6b4b0d',
  'https://www.w3.org/TR/2009/WD-css3-flexbox-20090723/',
  '"AWS::KMS::Key": "2b447c471bc70388",',
  '"NextToken": "RW5DdDJkMWYwZjM2MzM2VHVp"',
  '"encryptionKey": "arn:aws:secretsmanager:*:*:secret:app-a1b2c3"',
  'deploy --env KEY1=VALUE1,KEY2=VALUE2',
  'debug1: key type sk-ssh-ed25519',
  'const privateKey = body2.private_key;',
  '  clientSecret: config2.clientSecret,',
  '    certificate_chain=cert, private_key=key',
  'Basic configuration, and Bearer tokens',
  'API_KEY=<your-key> or API_KEY=YOUR_API_KEY',
])('ordinary output stays whole: %s', (text) => {
  expect(shown(text)).toBe(text);
});

it.each([
  ['password=§', 'blue.heron'],
  ['  password: §', 'blue.heron.99'],
  ['{password: §, user: me}', '*Xk29!mq'],
  ['{password: §}', 'pässwörter'],
  ['password=§, user=me', 'my_secret_pw'],
  ['connect(password=§, user=me)', 'CorrectHorseBattery'],
  ['[token=§]', 'swordfish'],
  ['{"deployToken": "§"}', 'swordfish'],
  ['login --password §', 'SUPERSECRET'],
  ['Using password: § for me', 'swordfish'],
  ['the password is §', 'Summer.2024'],
  ['  password: §', 'hunter'],
  ['  password: §', 'MySecretPassword'],
  ['  password: §', '!Qwerty'],
  ['  POSTGRES_PASSWORD: §', 'postgres'],
  ['ansible_become_pass: §', 'CorrectHorse'],
  ["auth: { user: 'me', pass: '§' }", 'CorrectHorse'],
  ['"JWT_KEY": "§"', 'letmein'],
  ['Server=db;User Id=me;Password=§;', 'blue.heron'],
  ['host=db password=§ dbname=a', 'blue.heron'],
  ['{User:me Password:§ Host:db}', 'admin'],
  ['{User:me Password:§}', 'CorrectHorse'],
  ['INFO user: me, password: §, host: db', 'CorrectHorse'],
  ['Your password: § (change it)', 'letmein'],
  ['the password is §', 'CorrectHorseBattery'],
])('a password that looks like code or prose is hidden in %j: %s', (place, secret) => {
  expect(shown(place.replace('§', secret))).toBe(place.replace('§', '█'));
});

describe("a variable's value", () => {
  it.each(['test', 'main', 'admin', 'Secret', 'password', 'postgres', 'production', 'localhost', '1234', '8080'])(
    'is not looked for when it is as common as %j, unless it is labelled',
    (value) => {
      const secrets = secretsIn({ AWS_SECRET_ACCESS_KEY: value, DATABASE_URL: `postgres://me:${value}@db/a` });
      expect(shown(`Push the latest ${value} build?`, secrets)).toBe(`Push the latest ${value} build?`);
      expect(shown(`AWS_SECRET_ACCESS_KEY=${value}`, secrets)).toBe('AWS_SECRET_ACCESS_KEY=█');
    },
  );

  it('is no secret when its name says that it is something else', () => {
    expect(secretsIn({ SECRETS_BRANCH: 'feature/login', TOKEN_REGION: 'us-east-1' })).toEqual([]);
  });

  it.each(['hunter2', 'swordfish', 'walrus', '482913', 'x9!k', KEY])('is hidden when it is %j', (value) => {
    expect(shown(`got ${value}.`, secretsIn({ DB_PASSWORD: value }))).toBe('got █.');
  });
});

it.each([
  ['test', 'the latest tests: test, "test", test_a, a\\ntest', 'the latest tests: █, "█", █_a, a\\n█'],
  ['a', 'a banana', '█ banana'],
  ['4821', 'pid 148213 got 4821', 'pid 148213 got █'],
  ['test', '\x1b[31mtest\x1b[0m la\x1b[1mtest x%20test', '\x1b[31m█\x1b[0m la\x1b[1mtest x%20█'],
  ['test', 'got\x1b[1Ctest\x1b[1Cback', 'got\x1b[1C█\x1b[1Cback'],
])('a typed or configured %j is hidden where it stands as itself in %j', (secret, text, expected) => {
  expect(shown(text, [secret])).toBe(expected);
});

describe.each(['Password:', 'Password: ', 'password:', 'Enter passphrase: ', 'API token:', 'DB_PASSWORD:'])(
  'what follows the prompt %j',
  (prompt) => {
    it.each([
      '\nWARNING this drops the production database',
      '\r\n\r\n  WARNING this drops the production database',
      '\ndropping production',
      '\nprod-db-01',
      '\n  Continue?',
      '\n"orders" will be dropped',
      ' WARNING this drops the production database',
      ' Drop all tables? [y/N]',
      ' this drops the production database',
    ])('stays whole: %j', (next) => {
      expect(shown(prompt + next)).toBe(prompt + next);
    });

    it('is hidden if it is a key on a line of its own', () => {
      expect(shown(`${prompt}\n${KEY}\nnext`)).toBe(`${prompt}\n█\nnext`);
    });
  },
);

describe('a URL', () => {
  it.each([
    [`CHAT_WEBHOOK_URL=https://chat.example.test/hooks/${KEY}`, 'CHAT_WEBHOOK_URL=https://chat.example.test/hooks/█'],
    [`curl https://a.test/v2/${KEY}/send -d x`, 'curl https://a.test/v2/█/send -d x'],
    [`https://a.test/in?c=${KEY}&n=2`, 'https://a.test/in?c=█&n=2'],
    [`https://a.test/webhook/${HASH}`, 'https://a.test/webhook/█'],
    [`ALERT_URL=https://a.test/${HASH}`, 'ALERT_URL=https://a.test/█'],
    ['https://a.test/hooks/xkqzvbnmwprtajhdkwlsoeuf', 'https://a.test/hooks/█'],
    [`wss://a.test/${KEY}`, 'wss://a.test/█'],
  ])('that is the secret loses only that part: %s', (text, expected) => {
    expect(shown(text)).toBe(expected);
  });

  it('in a variable makes its secret known, wherever that is printed', () => {
    const env = { CHAT_WEBHOOK_URL: `https://a.test/x/${HASH}`, NODE: `https://a.test/${KEY}` };
    expect(shown(`POST /x/${HASH} ${KEY}`, secretsIn(env))).toBe('POST /x/█ █');
    expect(secretsIn({ COMMIT_URL: `https://a.test/a/b/commit/${HASH}`, TOKEN_URL: 'https://a.test/token' })).toEqual(
      [],
    );
  });

  it.each([
    `https://github.com/a/react-hooks/commit/${HASH}`,
    `https://github.com/a/b/blob/${HASH}/src/hooks/useSyncExternalStore.ts#L12`,
    `https://gist.github.com/a/${HASH.slice(0, 32)}`,
    `https://registry.example.test/js-tokens/-/js-tokens-4.0.0.tgz#${HASH}`,
    `https://registry.example.test/v2/app/blobs/sha256:${HASH}${HASH.slice(0, 24)}`,
    `"integrity": "sha512-${KEY}/${KEY}+${KEY}=="`,
    'https://api.example.test/orders/123e4567-e89b-12d3-a456-426614174000',
    'https://www.youtube.com/watch?v=dQw4w9WgXcQ',
    'https://react.dev/reference/react/hooks/useSyncExternalStore',
    'https://docs.example.test/webhooks/validating-webhook-deliveries',
    'https://developer.mozilla.org/docs/Web/API/WebGL2RenderingContext/uniformMatrix2x3fv',
    `https://cdn.example.test/static/main.${KEY}.js`,
  ])('that is ordinary stays whole: %s', (text) => {
    expect(shown(text)).toBe(text);
  });
});
