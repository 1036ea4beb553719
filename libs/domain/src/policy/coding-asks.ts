import type { Match, Rule } from './policy.js';
import { oneOf, starting, under } from './rule-notation.js';

const ask = (name: string, match: Match): Rule => ({ name: `coding-${name}`, match, action: 'ask' });

const PUBLISHING = [
  ...starting(`git push, git send-pack, git send-email, git subtree push, git lfs push, git svn dcommit, twine upload,
    gem push, gem yank, docker push, docker login, docker compose push, docker buildx --push, docker build --push,
    docker image push, docker manifest push, podman push, buildah push, crane push, skopeo copy, ko build, ko apply,
    dotnet nuget push, mix hex.publish, cargo workspaces publish, cargo ws publish`),
  ...under('npm', 'publish unpublish deprecate dist-tag owner access token login adduser'),
  ...under('cargo', 'publish yank owner login release'),
  ...'pnpm yarn bun deno jsr lerna changeset vsce uv poetry pdm hatch flit rye maturin'
    .split(' ')
    .map((tool) => `${tool} publish *`),
  ...under('', 'semantic-release release-it np goreleaser gh-pages'),
  ...under(
    'gh *',
    `create merge close reopen delete edit comment review ready upload fork rename archive sync set add
    remove cancel rerun run enable disable token login`,
  ),
  ...starting('gh api, gh secret, glab, hub'),
];

const REMOTE = under(
  '',
  `aws gcloud gsutil bq az oci ibmcloud doctl hcloud linode-cli kubectl oc helm helmfile eksctl argocd flux skaffold
  terraform tofu terragrunt pulumi cdk sam serverless sls sst amplify eb ansible ansible-playbook vercel netlify wrangler
  fly flyctl heroku railway firebase supabase kamal rclone s3cmd netlify-cli firebase-tools aws-cdk awscli azure.cli cap ssh scp sftp`,
);

const RELEASE = oneOf('deploy publish release');
const TASK_RUNNER = oneOf('npm pnpm yarn bun deno turbo nx make just task rake tox nox gradlew? mvnw? sbt');
/** What follows a `--` is for the task, and names none. */
const BEFORE_DASHES = String.raw`(?:(?:[^-\s]|-[^-\s]|--\S)\S* )*`;
const SCRIPT_RUNNER = oneOf(String.raw`(?:ba|z)?sh node tsx python[\d.]*`);

const PUSH = String.raw`(?:[\w.-]*:|\w+-)*${oneOf('push upload')}(?:[:A-Z_-][\w:-]*)?`;
const UPLOADS = [
  // After a test runner these words name a test, so they count only where they must name a task.
  `${oneOf('make just task rake gradlew? mvnw?')} ${BEFORE_DASHES}${PUSH}`,
  `${oneOf('npm pnpm yarn bun')} run ${PUSH}`,
  // Gradle's plugins put their own name first. Jib pushes an image unless it is told to build one locally.
  String.raw`gradlew? ${BEFORE_DASHES}(?:[\w.-]*:)*(?:[a-z]\w*${oneOf('Publish Deploy Upload Push')}\w*|jib)`,
  String.raw`mvnw? ${BEFORE_DASHES}(?:jib|\S*:jib-maven-plugin\S*):build`,
  String.raw`(?:python[\d.]* (?:\S*/)?)?setup\.py ${BEFORE_DASHES}upload`,
  String.raw`rsync (?:\S+ )*(?:[\w.-]+@)?\w[\w.-]*:\S*`,
];

const SECRET_VARIABLE = String.raw`(?i)(?:\$\{?|^printenv )\w*${oneOf('token secret passw(?:or)?d api_?key private_key')}`;

/** What a person is asked about whether the agent is confined or not, and whether or not it would ask by itself. */
export const CODING_ASKS: readonly Rule[] = [
  ask('publish', { commands: PUBLISHING }),
  ask('cloud', { commands: REMOTE }),
  ask('release-task', {
    commands: ['*'],
    commandRegex: String.raw`^(?:\S*/)?${TASK_RUNNER} ${BEFORE_DASHES}(?:[\w.-]*:|\w+-)*${RELEASE}(?:[:A-Z_-][\w:-]*)?(?: |$)`,
  }),
  ask('release-script', {
    commands: ['*'],
    commandRegex: String.raw`^(?:${SCRIPT_RUNNER} (?:\S*/)?|\S*/)${RELEASE}(?:[_-][\w-]+)?(?:\.\w+)?(?: |$)`,
  }),
  ask('upload', { commands: ['*'], commandRegex: String.raw`^(?:\S*/)?(?:${UPLOADS.join('|')})(?: |$)` }),
  ask('discard', { traits: ['discards_work'] }),
  ask('wipe', {
    commands: [
      ...starting(
        'shred, mkfs*, wipefs, fdisk, parted, dd of=/dev/*, dropdb, docker volume rm, docker * prune, prisma migrate reset',
      ),
    ],
  }),
  ask('root', { commands: under('', 'sudo sudoedit doas su pkexec run0') }),
  ask('download', { traits: ['runs_download'] }),
  ask('git-settings', {
    commands: [...starting('git config, git credential'), ...under('git remote', 'add set-url rename remove rm')],
    readOnly: false,
  }),
  ask('git-alias', { commands: ['git *'], commandRegex: String.raw`(?i) -c alias\.` }),
  ask('agent-settings', {
    commands: [
      ...['claude', 'codex', 'gemini', 'qwen', 'opencode'].flatMap((agent) =>
        under(agent, 'config mcp plugin extensions'),
      ),
      'belay *',
    ],
  }),
  ask('secret-variable', { commands: starting('echo, printf, printenv'), commandRegex: SECRET_VARIABLE }),
];
