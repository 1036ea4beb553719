import { execFile } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { LaunchSpec } from '#domain/launch';
import { errorCode, ignoringErrors } from '#platform/errors';
import { gitPath } from '#platform/git-path';
import { statOf, type Mounts } from './mounts.js';
import type { UsersFiles } from './users-files.js';
import type { Repository } from './repository.js';

const TIMEOUT_MS = 5000;
/** The user's other settings may hold tokens, or name programs that are not there. */
const COPIED = ['user.name', 'user.email', 'init.defaultbranch', 'core.autocrlf'];
/** What `git init` and `git clone` write, none of which names a program. */
const HARMLESS =
  /^(?:core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|autocrlf)|extensions\.(?:objectformat|refstorage)|user\.(?:name|email)|remote\..+\.(?:url|fetch|tagopt)|branch\..+\.(?:remote|merge|vscode-merge-base))$/;

interface Setting {
  readonly file: string;
  readonly key: string;
  readonly value: string;
}

/** `git config` runs nothing that a setting names. */
async function list(args: readonly string[], env: Readonly<Record<string, string | undefined>>): Promise<Setting[]> {
  const options = { cwd: '/', env: { ...env, PATH: gitPath() }, timeout: TIMEOUT_MS };
  const { stdout } = await promisify(execFile)('git', [...args, '--list', '--show-origin', '-z'], options);
  return Array.from(
    stdout.matchAll(/file:([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g),
    ([, file = '', key = '', value = '']) => ({
      file,
      key,
      value,
    }),
  );
}

export async function isHarmlessGitConfig(file: string): Promise<boolean> {
  const settings = statOf(file)?.isFile()
    ? await list(['config', '--file', file], {}).catch(() => undefined)
    : undefined;
  return settings?.every(({ key }) => HARMLESS.test(key)) ?? false;
}

/** The settings that the user's git has in one repository. */
export class GitSettings {
  static async read(repository: Repository | undefined, home: string, env: LaunchSpec['env']): Promise<GitSettings> {
    const args = [`--git-dir=${repository?.gitDir ?? '/dev/null'}`, 'config'];
    const settings = await list(args, { HOME: home, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME }).catch((cause: unknown) => {
      if (errorCode(cause) === 'ENOENT') return [];
      const said = (cause as { stderr?: string }).stderr?.trim();
      throw new Error(`Git's settings cannot be read, so its hooks could not be guarded (${said}). Mend them.`, {
        cause,
      });
    });
    return new GitSettings(settings, repository, home, env.XDG_CONFIG_HOME || join(home, '.config'));
  }

  private constructor(
    private readonly settings: readonly Setting[],
    private readonly repository: Repository | undefined,
    private readonly home: string,
    private readonly configHome: string,
  ) {}

  /** The files and folders, present or not, from which git takes settings and hooks. */
  get sources(): string[] {
    const { settings, repository } = this;
    const includes = settings.filter(({ key }) => /^include(?:if\..*)?\.path$/.test(key));
    return [
      // The user's own config may be a link into a project of dotfiles.
      ...new Set(settings.map(({ file }) => file)),
      ...includes.map(({ file, value }) => this.pathFrom(dirname(file), value)),
      ...(repository
        ? [this.pathFrom(repository.top, this.get('core.hookspath') || join(repository.commonDir, 'hooks'))]
        : []),
    ];
  }

  /** Git's files for the private home, by their paths. */
  homeFiles(mounts: Mounts, users: UsersFiles): Record<string, string> {
    const copied = COPIED.flatMap((key) => {
      const [[section, name], value] = [key.split('.'), this.get(key)];
      return value === undefined ? [] : `[${section}]\n${name} = ${JSON.stringify(value)}\n`;
    });
    // Packing would go on in the background, and be killed with the sandbox. The workspace may be another user's.
    const own = '[gc]\nauto = 0\n[maintenance]\nauto = false\n[safe]\ndirectory = *\n';
    const usual = join(this.configHome, 'git/ignore');
    const chosen = this.settings.findLast(({ key, file }) => key === 'core.excludesfile' && !mounts.shows(file));
    const ignored = ignoringErrors(() => users.read(chosen ? this.pathFrom(this.home, chosen.value) : usual));
    return { [join(this.home, '.gitconfig')]: [...copied, own].join(''), ...(ignored && { [usual]: ignored }) };
  }

  private get(wanted: string): string | undefined {
    return this.settings.findLast(({ key }) => key === wanted)?.value;
  }

  private pathFrom(folder: string, path: string): string {
    return resolve(
      folder,
      path.replace(/^~(?=\/|$)/, () => this.home),
    );
  }
}
