import { type ChildProcess, spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import { parseAddress } from '#journal/jetstream/address';
import { reachOptions } from '#journal/jetstream/reach';
import { BELAY, Installation, until } from './belay.js';
import { freePorts } from './jetstream.js';
import { natsServerPath } from './nats-server.js';
import { formWholeCluster } from './whole-cluster.js';

type Service = 'supervisor' | 'projector' | 'gateway' | 'runner';

/** A NATS node or a Belay service. It comes back with the same ports and files. */
export class Member {
  /** All that it has printed, through every restart. */
  log = '';
  private child: ChildProcess | undefined;
  private gone: Promise<unknown> = Promise.resolve();

  constructor(
    readonly name: string,
    private readonly launch: () => ChildProcess,
    private readonly readyLine: RegExp,
  ) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** Resolves once it says that it is ready. */
  start(): Promise<this> {
    const child = (this.child = this.launch());
    const from = this.log.length;
    this.gone = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
    return new Promise((resolve, reject) => {
      const take = (bytes: Buffer) => {
        this.log += bytes.toString();
        if (this.readyLine.test(this.log.slice(from))) resolve(this);
      };
      child.stdout?.on('data', take);
      child.stderr?.on('data', take);
      child.once('close', () => reject(new Error(`${this.name} ended before it was ready:\n${this.log.slice(from)}`)));
    });
  }

  /** Resolves once it has exited. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.signal(signal);
    this.resume();
    await this.gone;
  }

  async restart(signal?: NodeJS.Signals): Promise<this> {
    await this.kill(signal);
    return this.start();
  }

  pause(): void {
    this.signal('SIGSTOP');
  }

  resume(): void {
    this.signal('SIGCONT');
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }
}

/** An installation as it is deployed: NATS from the shipped files, generated credentials, and a process for each service. */
export class Cluster {
  /** The person who uses it. Its project folder is the runners' working directory. */
  readonly user = new Installation();
  readonly credentials = join(this.user.root, 'credentials');
  readonly configFile = join(this.user.root, 'config.yaml');
  nodes: Member[] = [];
  private readonly addresses: string[] = [];
  private readonly services = new Map<string, Member>();
  private readonly gatewayUrls = new Map<string, string>();
  private readonly connections: NatsConnection[] = [];

  /** Starts NATS alone. `config` is what the services' config holds besides the journal, and `flags` go to `belay credentials`. */
  static async start({ nodes = 1, runners = ['one'], config = {}, flags = [] as string[] } = {}): Promise<Cluster> {
    const cluster = new Cluster();
    try {
      writeFileSync(cluster.configFile, JSON.stringify({ journal: 'jetstream', ...config }));
      await cluster.startNats(nodes, ['--runner', runners.join(','), ...flags]);
      return cluster;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  /** Makes the credentials for that many nodes, and starts them in place of any that ran. */
  async startNats(count: number, flags: string[] = []): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.kill('SIGTERM')));
    const ports = (await freePorts(3 * count)).map((port) => `127.0.0.1:${port}`);
    const [monitors, routes] = [ports.splice(0, count), ports.splice(0, count)];
    this.addresses.push(...ports.slice(this.addresses.length));
    await this.addCredentials('--node', this.addresses.join(','), ...flags);
    const shape = count === 1 ? 'single' : 'cluster';
    this.nodes = this.addresses.map((address, index) => {
      const name = `nats-${index + 1}`;
      const cwd = join(this.credentials, name);
      copyFileSync(fileURLToPath(new URL(`../../deploy/nats/${shape}.conf`, import.meta.url)), join(cwd, 'nats.conf'));
      const env = {
        NATS_NAME: name,
        NATS_LISTEN: JSON.stringify(address),
        NATS_MONITOR: JSON.stringify(monitors[index]),
        NATS_SINGLE_STORE: JSON.stringify(join(this.dataOf(name), 'single')),
        NATS_CLUSTER_STORE: JSON.stringify(join(this.dataOf(name), 'cluster')),
        NATS_ROUTE_LISTEN: JSON.stringify(routes[index]),
        NATS_ROUTES: JSON.stringify(routes.map((route) => `tls://${route}`)),
      };
      return new Member(name, () => spawn(natsServerPath(), ['-c', 'nats.conf'], { cwd, env }), /Server is ready/);
    });
    await Promise.all(this.nodes.map((node) => node.start()));
    if (count === 1) return;
    await formWholeCluster(
      this.nodes.map((node, at) => ({
        name: node.name,
        monitor: `http://${monitors[at]}`,
        restart: () => node.restart(),
      })),
    );
  }

  async addCredentials(...flags: string[]): Promise<void> {
    const { code, stderr } = await this.user.belay(['credentials', this.credentials, ...flags]);
    if (code !== 0) throw new Error(stderr);
  }

  /** Starts a service with a data folder of its own. A runner's name is its id, and must have credentials. */
  async add(service: Service, name: string = service, flags: string[] = []): Promise<Member> {
    const own = (file: string) => join(this.credentials, service === 'runner' ? `runner-${name}` : service, file);
    const env = {
      ...this.user.env,
      BELAY_DATA: this.dataOf(name),
      BELAY_CONFIG: this.configFile,
      ...(service === 'supervisor' && { BELAY_SEAL_KEY_FILE: own('seal.key') }),
      ...(service === 'gateway' && { BELAY_OWNER_TOKEN_FILE: own('token'), BELAY_SEAL_PUB_FILE: own('seal.pub') }),
    };
    const args = [BELAY, service, '--nats-file', '-', ...flags, ...(service === 'runner' ? ['--id', name] : [])];
    if (service === 'gateway') {
      const [port] = await freePorts(1);
      args.push('--port', `${port}`);
      this.gatewayUrls.set(name, `http://127.0.0.1:${port}`);
    }
    mkdirSync(env.BELAY_DATA, { recursive: true });
    const launch = () => {
      const child = spawn(process.execPath, args, { cwd: this.user.cwd, env });
      child.stdin.on('error', () => undefined).end(readFileSync(own('nats.url')));
      return child;
    };
    const member = new Member(name, launch, new RegExp(`The ${service} is ready`));
    this.services.set(name, member);
    return member.start();
  }

  /** One of each service, named after it, and these runners. */
  async addAll(runners = ['one']): Promise<void> {
    const services = (['supervisor', 'projector', 'gateway'] as const).map((service) => this.add(service));
    await Promise.all([...services, ...runners.map((id) => this.add('runner', id))]);
  }

  member(name: string): Member {
    const member = this.services.get(name) ?? this.nodes.find((node) => node.name === name);
    if (!member) throw new Error(`Nothing is named ${name}.`);
    return member;
  }

  dataOf(name: string): string {
    return join(this.user.root, 'members', name);
  }

  /** `user` is a role, or `runner-ID`. */
  natsUrl(user: string): string {
    return readFileSync(join(this.credentials, user, 'nats.url'), 'utf8').trim();
  }

  /** A plain NATS connection, which is closed with the cluster. */
  async connectAs(user: string, inboxPrefix?: string): Promise<NatsConnection> {
    const options = { ...reachOptions(parseAddress(this.natsUrl(user))), ...(inboxPrefix && { inboxPrefix }) };
    const connection = await connect(options);
    this.connections.push(connection);
    return connection;
  }

  /** The node that leads the journal's stream, once one does. */
  async journalLeader(): Promise<Member> {
    const { streams } = await jetstreamManager(await this.connectAs('admin'), { checkAPI: false, timeout: 1000 });
    return until('the journal to have a leader', async () => {
      const info = await streams.info('BELAY').catch(() => undefined);
      return info && this.nodes.find(({ name }) => this.nodes.length === 1 || name === info.cluster?.leader);
    });
  }

  get token(): string {
    return readFileSync(join(this.credentials, 'gateway', 'token'), 'utf8').trim();
  }

  /** Of the first gateway, unless one is named. */
  url(gateway?: string): string {
    const url = gateway === undefined ? [...this.gatewayUrls.values()][0] : this.gatewayUrls.get(gateway);
    if (url === undefined) throw new Error('No such gateway was started.');
    return url;
  }

  /** A request as the owner: a POST if it has a body. Resolves to the reply's JSON, which may be a refusal. */
  async api<Reply>(path: string, body?: object, gateway?: string): Promise<Reply> {
    const response = await fetch(new URL(path, this.url(gateway)), {
      headers: { authorization: `Bearer ${this.token}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return (await response.json()) as Reply;
  }

  /** A command of the owner's, on a machine that has nothing but the gateway's URL and the token. */
  belay(args: string[], env: object = {}) {
    return this.user.belay(args, { env: { ...this.user.env, BELAY_URL: this.url(), BELAY_TOKEN: this.token, ...env } });
  }

  /** A command that goes straight to the journal, as the administrator's NATS user. */
  admin(args: string[]) {
    const own = { BELAY_CONFIG: this.configFile, BELAY_NATS_FILE: join(this.credentials, 'admin', 'nats.url') };
    return this.user.belay(args, { env: { ...this.user.env, ...own } });
  }

  /** Starts a detached run of a bash script, and resolves to its id. */
  async script(script: string, flags: string[] = []): Promise<string> {
    const { items, stderr } = await this.belay(['run', '--json', '--detach', ...flags, '--', 'bash', '-c', script]);
    if (!items[0]?.runId) throw new Error(`belay run gave no run: ${stderr}`);
    return items[0].runId;
  }

  /** Waits for a prompt that needs a person. */
  prompt(runId: string) {
    return until('a prompt', async () => {
      const all = await this.api<{ runId: string }[]>('/api/prompts').catch(() => []);
      return Array.isArray(all) && all.find((prompt) => prompt.runId === runId);
    });
  }

  /** An agent goes with its runner, whose death hangs up its terminal. */
  async stop(): Promise<void> {
    await Promise.all(this.connections.map((connection) => connection.close()));
    await Promise.all([...this.services.values(), ...this.nodes].map((member) => member.kill()));
    await this.user.remove();
  }
}
