import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { listening, mockProxy } from '../support/mock-hosts.js';
import { writeFiles } from '../support/sandbox.js';
import { CLAUDE } from './gate/claude.js';
import { CODEX } from './gate/codex.js';
import { GEMINI } from './gate/gemini.js';
import { OPENCODE } from './gate/opencode.js';

export const KEY = 'decoy-outside-0123456789-keptfromtheagent';
const json = JSON.stringify;

/** Each agent as a user who has logged in with a key has it: its vendor's own address, and nothing turned off. */
export const AS_INSTALLED = [
  {
    ...CLAUDE,
    host: 'api.anthropic.com',
    files: (cwd) => ({
      '.claude.json': json({
        hasCompletedOnboarding: true,
        primaryApiKey: KEY,
        customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      }),
    }),
  },
  {
    ...CODEX,
    host: 'api.openai.com',
    files: (cwd) => ({
      '.codex/auth.json': json({ auth_mode: 'apikey', OPENAI_API_KEY: KEY }),
      '.codex/config.toml': `model = "gpt-6-sol"\n[projects."${cwd}"]\ntrust_level = "trusted"\n`,
    }),
  },
  {
    ...GEMINI,
    host: 'generativelanguage.googleapis.com',
    files: (cwd) => ({
      '.gemini/.env': `GEMINI_API_KEY=${KEY}\n`,
      '.gemini/trustedFolders.json': json({ [cwd]: 'TRUST_FOLDER' }),
    }),
  },
  {
    ...OPENCODE,
    host: 'api.deepseek.com',
    files: () => ({
      '.local/share/opencode/auth.json': json({ deepseek: { type: 'api', key: KEY } }),
      '.config/opencode/opencode.json': json({
        model: 'deepseek/scripted',
        provider: { deepseek: { models: { scripted: {} } } },
      }),
    }),
  },
];

/** The agent, and an upstream proxy that leads its vendor's name to the scripted model, over TLS. */
export async function installed({ prepare, host, files }, model, certificate) {
  const received = [];
  const vendor = await listening(
    createServer(certificate, (socket) => {
      const inner = connect(new URL(model.url).port, '127.0.0.1').on('error', () => socket.destroy());
      socket.on('error', () => inner.destroy()).on('data', (piece) => received.push(piece));
      socket.pipe(inner).pipe(socket);
    }),
  );
  const upstream = await mockProxy({ [`${host}:443`]: vendor.port });
  const agent = prepare(model);
  const { PATH, HOME, TERM, LANG } = agent.env;
  for (const folder of ['.codex', '.gemini']) rmSync(join(HOME, folder), { recursive: true, force: true });
  writeFiles(HOME, files(agent.cwd));
  return {
    ...agent,
    env: { PATH, HOME, TERM, LANG, https_proxy: upstream.url },
    upstream,
    sentToVendor: () => `${Buffer.concat(received)}`,
    remove: () => (vendor.close(), upstream.close(), agent.remove()),
  };
}
