import { join } from 'node:path';
import { isInside } from '#domain/policy/path-glob';
import { objectIn, type JsonObject } from '../common/json.js';
import { within, type OwnFiles } from '../common/own-files.js';

export const claudeFiles: OwnFiles = {
  inHome(home, { CLAUDE_CONFIG_DIR: chosen }) {
    const folder = chosen || join(home, '.claude');
    const state = join(chosen || home, '.claude.json');
    return {
      folders: [folder],
      settings: within(
        folder,
        'settings.json keybindings.json CLAUDE.md agents commands hooks output-styles plugins rules skills',
      ),
      logins: [state, join(folder, '.credentials.json')],
      installation: within(home, '.local/share/claude .claude/local'),
      forProject: { [state]: withoutOtherProjects },
    };
  },
  inProject: ['.claude/', '.mcp.json'],
};

/** Claude trusts a folder if it trusts one above it. */
function withoutOtherProjects(state: JsonObject, folders: readonly string[]): JsonObject {
  const projects = Object.entries(objectIn(state.projects)).filter(([path]) =>
    folders.some((folder) => isInside(path, folder)),
  );
  return { ...state, projects: Object.fromEntries(projects), githubRepoPaths: undefined };
}
