import { join } from 'node:path';
import { within, type OwnFiles } from '../common/own-files.js';

export const copilotFiles: OwnFiles = {
  inHome(home, env) {
    const folder = env.COPILOT_HOME || join(home, '.copilot');
    return {
      folders: [folder],
      settings: within(folder, 'settings.json mcp-config.json copilot-instructions.md agents hooks skills'),
      logins: [join(folder, 'config.json')],
    };
  },
  inProject: ['.github/hooks/', '.github/copilot/'],
};
