import { readConfig } from './read-config.js';

const OIDC = { issuer: 'https://id.test/realm', client_id: 'belay', operators: ['ops'] };
const read = (more) =>
  readConfig(JSON.stringify({ gateway: { oidc: { ...OIDC, ...more } } }), '/etc/belay/config.yaml');

it("hides the file with the client's secret from confined agents", () => {
  const { gateway, sandbox } = read({ client_secret_file: 'secret' });
  expect(gateway.oidc.clientSecretFile).toBe('/etc/belay/secret');
  expect(sandbox.hidden).toContain('/etc/belay/secret');
});

it.each([
  [{ issuer: 'http://id.test' }, 'must be an https URL'],
  [{ issuer: 'http://localhost.id.test' }, 'must be an https URL'],
  [{ issuer: 'https://id.test/.well-known/openid-configuration' }, 'must be the issuer itself'],
  [{ operators: [] }, 'needs a group'],
  [{ client_secret: 'a', client_secret_file: 'b' }, 'only one of'],
])('refuses %j', (more, problem) => expect(() => read(more)).toThrow(problem));
