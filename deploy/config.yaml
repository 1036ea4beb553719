# The config of the supervisor, the projector and the gateway.
journal: jetstream

agents:
  - { id: hello, shell: 'read -p "Create hello.txt? [y/n] " answer && [ "$answer" = y ] && date > hello.txt' }
  # - { id: claude, command: [claude], cwd: /var/lib/belay-agents/project }

# Needs bubblewrap on each runner, and a `cwd` for each agent.
# sandbox: { enabled: true }

policies:
  guardrails: { block_destructive: true }
  rules:
    - { name: no-force-push, match: { commands: ['git push --force *'] }, action: deny }

# Without this, the gateway serves only this machine, at http://127.0.0.1:7420.
# gateway:
#   listen: 0.0.0.0
#   url: https://belay.example.com:7420
#   tls:
#     cert: /run/credentials/belay-gateway.service/own_cert.pem
#     key: /run/credentials/belay-gateway.service/own_key.pem
