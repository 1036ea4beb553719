import { join } from 'node:path';
import { within, type OwnFiles } from '../common/own-files.js';

export const geminiFiles: OwnFiles = {
  inHome(home, env) {
    const folder = join(env.GEMINI_CLI_HOME || home, '.gemini');
    return {
      folders: [folder],
      settings: within(folder, 'settings.json .env GEMINI.md agents commands extensions policies skills'),
      logins: within(folder, 'oauth_creds.json google_accounts.json trustedFolders.json'),
    };
  },
  inProject: ['.gemini/'],
};
