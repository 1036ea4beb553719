import { within, type OwnFiles } from '../common/own-files.js';

export const aiderFiles: OwnFiles = {
  inHome: (home) => ({
    folders: within(home, '.aider'),
    settings: within(home, '.aider.conf.yml .aider.model.settings.yml .aider.model.metadata.json'),
    logins: within(home, '.aider/oauth-keys.env'),
  }),
  inProject: ['.aider.conf.yml'],
};
