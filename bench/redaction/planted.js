// Made-up secrets of many kinds, planted in the places where real ones turn up.
const [LOWER, DIGITS] = ['abcdefghijklmnopqrstuvwxyz', '0123456789'];
const UPPER = LOWER.toUpperCase();
const ALNUM = LOWER + UPPER + DIGITS;
const WORDS = 'heron quartz walrus marble falcon garnet meadow copper thistle lantern badger saffron'.split(' ');

/** Numbers from 0 up to 1, the same ones for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

function valuesFrom(random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const draw = (alphabet, length) => Array.from({ length }, () => pick(alphabet)).join('');
  const hex = (length) => draw('0123456789abcdef', length);
  const keys = {
    'letters and digits': () => draw(ALNUM, pick([20, 24, 32, 40])),
    hex: () => hex(pick([32, 40, 64])),
    UUID: () => [8, 4, 4, 4, 12].map(hex).join('-'),
    'URL-safe base64': () => pick(ALNUM) + draw(`${ALNUM}-_`, 42),
    'lower case and digits': () => draw(LOWER + DIGITS, 24),
  };
  const moreKeys = {
    base64: () => `${draw(`${ALNUM}+/`, 43)}=`,
    'upper case and digits': () => draw(UPPER + DIGITS, 20),
    'letters only': () => draw(LOWER + UPPER, 24),
  };
  const invented = {
    'word and number': () => pick(WORDS) + draw(DIGITS, pick([1, 2, 4])),
    'words and number': () => `${pick(WORDS)}-${draw(DIGITS, 4)}-${pick(WORDS)}`,
    'with signs': () => `${pick(UPPER)}${pick(WORDS)}${pick('!%^*+')}${draw(DIGITS, 2)}${pick(LOWER)}`,
    'short random': () => draw(ALNUM, 4) + pick(DIGITS) + draw(ALNUM, 4) + pick(LOWER),
  };
  const words = {
    'one word': () => pick(WORDS.slice(1)),
    'joined words': () => `${pick(WORDS.slice(1))}-${pick(WORDS)}-${pick(WORDS)}`,
  };
  const prefixed = (prefix, length, alphabet = ALNUM) => [prefix, () => prefix + draw(alphabet, length)];
  const vendors = Object.fromEntries([
    ...['sk-', 'sk-ant-api03-', 'sk_live_', 'ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'whsec_', 'ya29.', 'npm_', 'hf_']
      .concat('pypi-', 'AIza')
      .map((prefix) => prefixed(prefix, 36)),
    prefixed('AKIA', 16, UPPER + DIGITS),
    ['JWT', () => `eyJ${draw(ALNUM, 30)}.eyJ${draw(ALNUM, 60)}.${draw(ALNUM, 43)}`],
  ]);
  const tokens = { ...keys, ...moreKeys, ...invented };
  return {
    keys,
    opaque: {
      'letters and digits': keys['letters and digits'],
      'lower case and digits': keys['lower case and digits'],
    },
    random: { ...keys, ...moreKeys },
    tokens,
    passwords: { ...tokens, ...words },
    inUrl: { ...keys, ...invented, ...words },
    phrases: { phrase: () => Array.from({ length: 4 }, () => pick(WORDS)).join(' ') },
    digits: { digits: () => pick('123456789') + draw(DIGITS, 5) },
    vendors,
    pem: { 'key line': () => draw(`${ALNUM}+/`, 64) },
  };
}

/** By kind: which values are planted, and the texts in which they take the place of `§`. */
const PLACES = [
  [
    'shell and .env',
    'passwords',
    [
      'API_TOKEN=§ ./sync',
      'export DB_PASSWORD="§"',
      "STRIPE_KEY='§'",
      'PGPASSWORD=§ psql',
      'docker run -e JWT_SECRET=§ app',
      'SECRET_KEY_BASE=§',
      'DB_PASSWORD_REPLICA=§',
      'db_pass=§',
      'token=§ ./run',
      'ENV NPM_TOKEN=§',
      '//registry.example.test/:_authToken=§',
    ],
  ],
  [
    'YAML and INI',
    'passwords',
    [
      'password: §',
      '  client_secret: "§"',
      'api_key: §  # rotate',
      'token: §',
      'db:\n  password:\n    §\n  user: me',
      '    POSTGRES_PASSWORD: §',
      '  - GITHUB_TOKEN=§',
      'password = §',
      'spring.datasource.password=§',
      'aws_secret_access_key = §',
      'Server=db;User Id=me;Password=§;',
      'DEPLOY_TOKEN: §',
    ],
  ],
  [
    'JSON',
    'passwords',
    [
      '{"password":"§"}',
      '{"apiKey": "§", "user": "me"}',
      '  "access_token": "§",',
      '{"token":"§"}',
      '-d "{\\"secret\\":\\"§\\"}"',
    ],
  ],
  [
    'source code',
    'passwords',
    [
      "const apiKey = '§';",
      'password = "§"',
      'connect(user="me", password="§")',
      "{ clientSecret: '§' }",
      "'password' => '§',",
      'secret := "§"',
      'this.authToken = "§";',
    ],
  ],
  ['source code', 'tokens', ["const token = '§';", 'deployToken: "§",', 'const stripeKey = "§";']],
  [
    'logs',
    'tokens',
    [
      'level=info token=§ user=me',
      'login failed (password=§, user=me)',
      '{ password: §, user: me }',
      'Your API key: § (keep it safe)',
      'Token: §',
      'Password: §',
      'the password is §',
      'Your token is §.',
    ],
  ],
  [
    'logs',
    'random',
    [
      'using token § for me',
      'Your token:\n\n  §\n',
      'Password:\n§\n',
      'key: §',
      '"auth": "§"',
      'signature=§',
      'aws configure set aws_secret_access_key §',
      'tokenForDeploys = "§"',
    ],
  ],
  [
    'phrases and PINs',
    'phrases',
    ['passphrase: §', 'password: §', 'Enter passphrase: §', 'PASSWORD="§"', '{"password": "§"}'],
  ],
  ['phrases and PINs', 'digits', ['pin: §', 'OTP=§', '{"pin": §}', 'Your OTP is §', 'password: §', '?code=§&state=1']],
  [
    'headers',
    'passwords',
    [
      'Authorization: Bearer §',
      'curl -H "Authorization: token §" a',
      "curl -H 'X-Api-Key: §' a",
      'Cookie: a=1; session=§',
      '< set-cookie: id=§; Path=/',
      'PRIVATE-TOKEN: §',
      'Authorization: §',
    ],
  ],
  [
    'headers',
    'random',
    ['Authorization: Basic §', "headers: { Authorization: 'Bearer §' }", '"cookie": "sid=§"', 'sent Bearer §'],
  ],
  [
    'options',
    'passwords',
    [
      'login --password §',
      'login --token=§ -v',
      'run --client-secret "§"',
      'mysql -u me -p§ db',
      'sshpass -p § ssh a',
      'curl -u me:§ a',
      'echo § | sudo -S ls',
      'redis-cli -a § ping',
      'java -Ddb.password=§ App',
    ],
  ],
  [
    'URL passwords and queries',
    'inUrl',
    [
      'postgres://me:§@db/app',
      'redis://:§@cache:6379',
      'https://a.example.test/?page=2&access_token=§',
      'https://a.example.test/v1?key=§&q=1',
      'https://a.example.test/#token=§',
    ],
  ],
  [
    'URLs that are the secret',
    'keys',
    [
      'CHAT_WEBHOOK_URL=https://chat.example.test/hooks/§',
      'curl -d @- https://ci.example.test/api/webhook/12/§',
      'https://hooks.slack.com/services/T01/B02/§',
      'https://discord.com/api/webhooks/123/§',
      'alertWebhook: "https://a.example.test/in/§"',
      'https://api.example.test/bot123456:§/send',
      'Open https://a.example.test/reset/§.',
      'https://a.example.test/trigger?t=§',
      'https://§@git.example.test/a.git',
    ],
  ],
  ['URLs that are the secret', 'opaque', ['https://node.example.test/v2/§', 'POST https://a.example.test/in?c=§ 200']],
  ['vendor prefixes', 'vendors', ['§', 'use § now', 'new Client("§")', 'value: §,']],
  [
    'private keys',
    'pem',
    ['-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----', '{"pem":"-----BEGIN RSA PRIVATE KEY-----\\n§\\n"}'],
  ],
];

/** Every kind of value in every place, `rounds` times over. */
export function plantedSecrets(seed, rounds) {
  const values = valuesFrom(seeded(seed));
  return PLACES.flatMap(([kind, family, places]) =>
    places.flatMap((place) =>
      Object.entries(values[family]).flatMap(([form, make]) =>
        Array.from({ length: rounds }, make).map((secret) => ({
          kind,
          place,
          form,
          secret,
          text: place.replace('§', () => secret),
        })),
      ),
    ),
  );
}

/** Caught means that no six characters in a row of the secret are left, in plain text and in a terminal's stream alike. */
export function isCaught({ Redactor, TerminalRedactor }, { secret, text }) {
  const redactor = new Redactor([]);
  const half = secret.length >> 1;
  const coloured = text.replace(secret, () => `\x1b[1m${secret.slice(0, half)}\x1b[31m${secret.slice(half)}\x1b[0m`);
  const output = `before\n${coloured}\nafter\n`.replaceAll('\n', '\r\n');
  const stream = new TerminalRedactor(() => redactor);
  const chunks = output.match(new RegExp(`.{1,${1 + (text.length % 23)}}`, 'gs'));
  const played = chunks.map((chunk) => stream.push(chunk)).join('') + stream.end();
  const shown = redactor.redact(`before\n${text}\nafter\n`) + played.replace(/\x1b\[\d*m/g, '');
  return !Array.from(secret.slice(5), (_, at) => secret.slice(at, at + 6)).some((piece) => shown.includes(piece));
}
