import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BELAY, Installation, until } from './belay.js';

const REPOSITORY = join(BELAY, '../../..');
/** For anyone but root, the tests run as the root of a namespace that has no other user. */
export const IS_REAL_ROOT =
  process.getuid() === 0 && !/^\s*0\s+\d+\s+1\n$/.test(readFileSync('/proc/self/uid_map', 'utf8'));
const AS_ORDINARY_USER = process.getuid() === 0 ? ['unshare', '--map-user=1000', '--map-group=1000'] : [];

/** The `sandbox` of a config, and the options for `Installation.up` that go with it. */
export const CONFINED = { enabled: true, ...(IS_REAL_ROOT && { user: 'nobody' }) };
export const CONFINING_SERVER = { wrapper: IS_REAL_ROOT ? [] : AS_ORDINARY_USER };

/** Lets a confined agent write what the test has made. */
export function giveToAgent(folder) {
  if (IS_REAL_ROOT) execFileSync('chown', ['-hR', 'nobody:', folder]);
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** An installation whose server, and so whose every agent, is an ordinary user who owns all of its files. */
export class OrdinaryUser extends Installation {
  home = join(this.root, 'home');
  /** Where that user finds the command. */
  command = BELAY;

  async start(flags = []) {
    mkdirSync(this.home);
    this.env.HOME = this.home;
    let wrapper = AS_ORDINARY_USER;
    if (IS_REAL_ROOT) {
      // The checkout may lie in a folder that only root can enter.
      const view = join(this.root, 'belay');
      mkdirSync(view);
      this.command = join(view, 'dist/bin/belay.js');
      const drop = 'setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups';
      wrapper = [
        'unshare',
        '-m',
        'sh',
        '-c',
        `mount --rbind "$0" "$1" && shift && exec ${drop} "$@"`,
        REPOSITORY,
        view,
      ];
    }
    giveToAgent(this.root);
    this.program = this.command;
    await this.up(flags, { wrapper });
    this.program = BELAY;
    return this;
  }

  /** A new project with these files. `script` is then run in it, unconfined. */
  project(files = {}, script = undefined) {
    const cwd = mkdtempSync(join(this.home, 'project-'));
    chmodSync(cwd, 0o755);
    writeFiles(cwd, files);
    if (script) this.shell(cwd, script);
    giveToAgent(this.home);
    return cwd;
  }

  /** As the user would run it outside, and with its output. */
  shell(cwd, script) {
    const trusting = { GIT_CONFIG_GLOBAL: join(this.root, 'gitconfig') };
    writeFileSync(trusting.GIT_CONFIG_GLOBAL, '[safe]\ndirectory=*\n[user]\nname=Outside\nemail=out@example.test\n');
    const output = execFileSync('sh', ['-ec', script], { cwd, env: { ...this.env, ...trusting }, encoding: 'utf8' });
    giveToAgent(cwd);
    return output.trim();
  }

  /** Resolves to the gateway's reply. */
  launch(cwd, script, { config = {}, env = {}, adapter, sandbox = true, token = this.server.token } = {}) {
    const path = join(this.root, 'config.yaml');
    writeFileSync(path, JSON.stringify(config));
    const command = { argv: ['bash', '-c', script], adapter };
    const body = {
      cwd,
      command,
      sandbox,
      env: { ...this.env, ...env },
      config: { path, text: JSON.stringify(config) },
    };
    const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
    return fetch(new URL('/api/runs', this.server.url), request).then((reply) => reply.json());
  }

  /** Resolves to the agent's last view, with what the script `printed`. */
  async run(cwd, script, options = {}) {
    const { runId, notices, error } = await this.launch(cwd, `exec >printed.log 2>&1; ${script}`, options);
    if (error) throw new Error(error.message);
    const agent = await this.exited(runId);
    const log = join(cwd, 'printed.log');
    return { ...agent, notices, printed: existsSync(log) ? readFileSync(log, 'utf8').trim() : undefined };
  }

  exited(runId) {
    return this.agent(runId, ({ status }) => ['exited', 'failed', 'stopped'].includes(status));
  }

  appears(path) {
    return until(`${path} to appear`, () => existsSync(path));
  }
}
