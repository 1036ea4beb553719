import { join } from 'node:path';
import { configHome, within, type OwnFiles } from '../common/own-files.js';

export const gooseFiles: OwnFiles = {
  inHome(home, env) {
    const folder = join(configHome(home, env), 'goose');
    return {
      folders: [folder],
      settings: within(folder, 'config.yaml permission.yaml .goosehints'),
      logins: [join(folder, 'secrets.yaml')],
    };
  },
  inProject: [],
};
