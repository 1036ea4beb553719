import { join } from 'node:path';
import { within, type OwnFiles } from '../common/own-files.js';

export const qwenFiles: OwnFiles = {
  inHome(home) {
    const folder = join(home, '.qwen');
    return {
      folders: [folder],
      settings: within(folder, 'settings.json .env QWEN.md agents commands extensions skills'),
      logins: within(folder, 'oauth_creds.json trustedFolders.json'),
    };
  },
  inProject: ['.qwen/'],
};
