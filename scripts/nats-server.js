import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { ROOT, say } from './set-up.js';

const CACHED = join(ROOT, '.cache/nats-server');
/** Older servers can lose a whole stream in a crash, or accept two conflicting writes. */
const OLDEST = '2.10.23';
/** The first Debian release with a server that is new enough. Its binary runs on Debian 12 too. */
const DEBIAN_SUITE = 'trixie';
const DEBIAN_KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const RELEASE = 'v2.10.27';
export const RELEASE_NAME = `nats-server-${RELEASE}-${process.platform}-${process.arch.replace('x64', 'amd64')}`;
const RELEASES = 'https://github.com/nats-io/nats-server/releases/download';

/** The path of a nats-server that is new enough: NATS_SERVER, one on PATH, or one fetched into the cache. */
export async function provideNatsServer() {
  const named = process.env.NATS_SERVER;
  if (named) {
    const found = (named.includes('/') ? [resolve(process.env.INIT_CWD ?? '', named)] : onPath(named)).find(isUsable);
    if (found) return found;
    throw new Error(`NATS_SERVER is ${named}, which is not a nats-server ${OLDEST} or newer. Correct or unset it.`);
  }
  const found = [...onPath('nats-server'), CACHED].find(isUsable);
  if (found) return found;

  mkdirSync(dirname(CACHED), { recursive: true });
  const folder = mkdtempSync(`${CACHED}-`);
  try {
    const binary = isDebian() ? fetchFromDebian(folder) : await fetchRelease(folder);
    if (!isUsable(binary)) throw new Error('the fetched program does not run here, or is too old');
    renameSync(binary, CACHED);
    return CACHED;
  } catch (cause) {
    const fix = `Install version ${OLDEST} or newer, and put it on PATH or name it in NATS_SERVER.`;
    throw new Error(`nats-server could not be fetched: ${cause.message.trim()}\n${fix}`, { cause });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function onPath(name) {
  return (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(folder, name));
}

function isUsable(binary) {
  if (!existsSync(binary)) return false;
  const { stdout } = spawnSync(binary, ['--version'], { encoding: 'utf8', timeout: 10_000 });
  const version = /nats-server: v(\d+\.\d+\.\d+)/.exec(stdout ?? '')?.[1];
  return version !== undefined && version.localeCompare(OLDEST, 'en', { numeric: true }) >= 0;
}

function isDebian() {
  return existsSync('/etc/os-release') && /^ID="?debian"?$/m.test(readFileSync('/etc/os-release', 'utf8'));
}

function run(program, args, cwd) {
  return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' });
}

/** Uses package lists of its own, so it needs no root and leaves the system's apt as it is. */
function fetchFromDebian(folder) {
  say("fetching nats-server from this machine's Debian mirror");
  for (const path of ['lists/partial', 'cache/archives/partial', 'none']) {
    mkdirSync(join(folder, path), { recursive: true });
  }
  writeFileSync(
    join(folder, 'sources.list'),
    `deb [signed-by=${DEBIAN_KEYRING}] ${debianMirror()} ${DEBIAN_SUITE} main\n`,
  );
  const options = [
    `Dir::Etc::sourcelist=${folder}/sources.list`,
    `Dir::Etc::sourceparts=${folder}/none`,
    `Dir::State::lists=${folder}/lists`,
    `Dir::Cache=${folder}/cache`,
    'Acquire::Languages=none',
    'APT::Default-Release=',
  ].flatMap((option) => ['-o', option]);
  // Turns off the system's update hooks, which would change the system's package lists and cache.
  writeFileSync(join(folder, 'apt.conf'), '#clear APT::Update;\n');
  const apt = (...args) => run('apt-get', ['-c', join(folder, 'apt.conf'), ...options, ...args], folder);
  apt('update', '--error-on=any');
  apt('download', `nats-server/${DEBIAN_SUITE}`);
  run('sh', ['-c', 'dpkg -x nats-server_*.deb unpacked'], folder);
  return join(folder, 'unpacked/usr/sbin/nats-server');
}

/** The URL of Debian's main archive in apt's sources, not that of security updates or of another vendor. */
function debianMirror() {
  const format = '$(REPO_URI) $(RELEASE) $(COMPONENT)';
  const sources = run('apt-get', ['indextargets', '--no-release-info', '--format', format])
    .split('\n')
    .map((line) => line.split(' '));
  const codename = /^VERSION_CODENAME="?(\w+)/m.exec(readFileSync('/etc/os-release', 'utf8'))?.[1];
  const servedBy = (suite) =>
    sources.filter(([, release, component]) => release === suite && component === 'main').map(([uri]) => uri);
  // Other vendors reuse Debian's suite names, but not the "-updates" ones, so those are tried first.
  const suites = [`${codename}-updates`, 'stable-updates', codename, 'stable', 'testing', 'unstable', 'sid'];
  const [mirror] = suites.flatMap(servedBy);
  if (mirror === undefined) throw new Error("apt's sources name no Debian mirror");
  return mirror;
}

export async function fetchRelease(folder, releases = RELEASES) {
  say(`fetching nats-server ${RELEASE} from the NATS project`);
  const download = async (file) => {
    const response = await fetch(`${releases}/${RELEASE}/${file}`, { signal: AbortSignal.timeout(300_000) });
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  };
  const archive = `${RELEASE_NAME}.tar.gz`;
  const [sums, bytes] = await Promise.all([download('SHA256SUMS'), download(archive)]);
  const digest = createHash('sha256').update(bytes).digest('hex');
  const listed = `${sums}`.split('\n').some((line) => line.trim().replace(/\s+\*?/, ' ') === `${digest} ${archive}`);
  if (!listed) throw new Error(`${archive} does not match the release's SHA256SUMS`);
  writeFileSync(join(folder, archive), bytes);
  run('tar', ['-xzf', archive], folder);
  return join(folder, RELEASE_NAME, 'nats-server');
}
