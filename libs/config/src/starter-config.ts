/** The config that `belay init` writes. Each commented example loads once its `# ` is removed. */
export function starterConfig(programs: readonly string[], schemaPath: string, confines: boolean): string {
  const agents = programs.map((program) => `  - { id: ${program}, command: [${program}] }`);
  return `# yaml-language-server: $schema=${schemaPath}

# What \`belay up\` starts. \`belay run -- COMMAND\` needs no entry here.
agents:
${agents.length > 0 ? agents.join('\n') : '  # - { id: claude, command: [claude] }'}

# A confined agent can write only its project, sees no other, and reaches the network only through Belay.
sandbox:
  enabled: ${confines}${confines ? '' : ' # `belay doctor` says what this machine lacks for it.'}
  # read: [~/src/shared-library]
  # write: [~/.m2]

policies:
  # Lets through everyday work: reading and editing the project, its builds, tests and linters, and local git.
  # Unless the agent is confined, that runs code which it wrote, with all your rights. \`read-only\` runs none.
  # Pushing, publishing, discarding work, sudo and secrets wait for you. See why with: belay policy check 'COMMAND'
  profile: coding

  # Refuses to launch an agent whose hooks are off, since a deny would then hold only for what it asks about.
  require_gate: true

  # Each command of a chain takes its first matching rule, and the strictest verdict wins.
  rules:
    - { name: no-force-push, match: { commands: ['git push --force *'] }, action: deny }
    # - { name: containers, match: { commands: ['docker compose up *', 'docker compose logs *'] }, action: allow }
    # - { name: migrations, match: { kinds: [edit, write], paths: ['migrations/**'] }, action: ask }
    # - { name: docs, match: { hosts: [nodejs.org] }, action: allow }

  # Without this, a prompt waits for ever.
  # unanswered: { after: 30m, action: deny }
`;
}
