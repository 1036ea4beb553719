import { join, resolve } from 'node:path';
import { within, type OwnFiles } from '../common/own-files.js';

export function qwenFolder(home: string, env: Readonly<Record<string, string | undefined>>): string {
  return env.QWEN_HOME ? resolve(env.QWEN_HOME.replace(/^~(?=\/|$)/, () => home)) : join(home, '.qwen');
}

export const qwenFiles: OwnFiles = {
  inHome(home, env) {
    const folder = qwenFolder(home, env);
    return {
      folders: [folder],
      settings: within(folder, 'settings.json .env QWEN.md agents commands extensions skills'),
      logins: within(folder, 'oauth_creds.json trustedFolders.json'),
    };
  },
  inProject: ['.qwen/'],
};
