import type { PromptKind } from '../question.js';
import { compileSegment } from './path-glob.js';

const IN_TEXT =
  /\.env|\.ssh\/(?:id_|authorized_keys)|id_rsa|id_ed25519|\.aws\/(?:credentials|config)|\.kube\/config|\/etc\/(?:shadow|sudoers)|\.git\/config/i;
const IN_SOURCE_CODE = /\b(?:process\.env|import\.meta\.env|os\.environ)\b/g;

const FILE =
  /^(?:\.env(?:\..*|rc)?|id_(?:rsa|ed25519|ecdsa|dsa).*|authorized_keys|known_hosts|\.?credentials(?:\.json)?|(?:service-account|client_secret).*\.json|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials)|.*\.(?:pem|key|p12|pfx))$/s;
const DIRECTORY =
  /(?:^|\/)(?:\.(?:ssh|aws|azure|kube|gnupg)(?:\/|$)|\.git\/.)|^\/etc\/(?:shadow|sudoers|ssl\/private)|^\/proc\/[^/]+\/environ|system32\/config\/(?:sam|system)/;

/**
 * Where coding agents keep their permissions, hooks, plugins, MCP servers and logins, and the folders that hold those.
 * The rest of such a folder is left out, since agents write their plans, notes and worktrees there all the time.
 */
const AGENT_SETTINGS = new RegExp(
  `(?:^|/)(?:${[
    String.raw`\.(?:claude|codex|gemini|qwen|copilot|opencode)(?:/?$|/(?:[^/]+\.(?:jsonc?|toml)$|(?:hooks|rules|policies|agents?|plugins?|extensions|tools?)(?:/|$)))`,
    String.raw`(?:\.config/opencode|\.github/hooks|etc/(?:claude-code|codex|gemini-cli|qwen-code|opencode))(?:/|$)`,
    String.raw`(?:\.claude\.json|\.mcp\.json|opencode\.jsonc?|opencode/auth\.json|\.belay\.yaml)$`,
  ].join('|')})`,
);

const USUAL_NAMES = [
  '.claude',
  '.codex',
  '.gemini',
  '.mcp.json',
  '.env',
  '.env.local',
  '.envrc',
  '.ssh',
  '.aws',
  '.azure',
  '.kube',
  '.gnupg',
  '.git',
  '.netrc',
  '.npmrc',
  'id_rsa',
  'id_ed25519',
  'id_ecdsa',
  'credentials',
  'shadow',
  'sudoers',
];

/** Commands search source code for `process.env` all the time, and that names no file. */
export const mentionsSensitivePath = (text: string, kind: PromptKind): boolean =>
  IN_TEXT.test(kind === 'command' ? text.replace(IN_SOURCE_CODE, '') : text);

const plainPath = (path: string): string => path.toLowerCase().replaceAll('\\', '/');

/** Whether its name or its folder says that it holds secrets. */
export function isSecretFile(path: string): boolean {
  const plain = plainPath(path);
  return FILE.test(plain.slice(plain.lastIndexOf('/') + 1)) || DIRECTORY.test(plain);
}

export function isSensitivePath(path: string): boolean {
  return isSecretFile(path) || AGENT_SETTINGS.test(plainPath(path));
}

/** Whether a glob, such as `.e*`, could match a sensitive name. A bare `*` does not count: it skips hidden files. */
export function globMayBeSensitive(glob: string): boolean {
  return glob.split('/').some((segment) => {
    if (!/[*?[(]/.test(segment) || /^\*+$/.test(segment)) return false;
    if (/\[[[\]]|[(\\]/.test(segment)) return true;
    const fits = compileSegment(segment);
    return USUAL_NAMES.some((name) => name.startsWith('.') === segment.startsWith('.') && fits(name));
  });
}
