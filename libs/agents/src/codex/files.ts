import { join } from 'node:path';
import { within, type OwnFiles } from '../common/own-files.js';

export const codexFiles: OwnFiles = {
  inHome(home, env) {
    const folder = env.CODEX_HOME || join(home, '.codex');
    return {
      folders: [folder],
      settings: [...within(folder, 'config.toml hooks.json AGENTS.md prompts rules'), join(home, '.agents/skills')],
      logins: [join(folder, 'auth.json')],
    };
  },
  inProject: ['.codex/'],
};
