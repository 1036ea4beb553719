import { join } from 'node:path';
import { configHome, dataHome, within, type OwnFiles } from '../common/own-files.js';

export const opencodeFiles: OwnFiles = {
  inHome(home, env) {
    const config = join(configHome(home, env), 'opencode');
    const data = join(dataHome(home, env), 'opencode');
    const files = 'config.json opencode.json opencode.jsonc tui.json AGENTS.md';
    const folders = 'agent agents command commands plugin plugins skill skills themes tool tools';
    return {
      folders: [config, data],
      settings: [
        ...within(config, `${files} ${folders}`),
        ...within(home, '.opencode/opencode.json .opencode/opencode.jsonc'),
      ],
      logins: [join(data, 'auth.json')],
      installation: [join(home, '.opencode/bin')],
    };
  },
  inProject: ['.opencode/', 'opencode.json', 'opencode.jsonc'],
  addsTo: '.opencode/',
};
