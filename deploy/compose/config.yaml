gateway:
  listen: 0.0.0.0
  url: http://127.0.0.1:7420
  # The name by which Prometheus asks.
  other_urls: ['http://gateway:7420']

agents:
  - { id: hello, shell: 'read -p "Create hello.txt? [y/n] " answer && [ "$answer" = y ] && date > hello.txt' }

policies:
  guardrails: { block_destructive: true }
  rules:
    - { name: no-force-push, match: { commands: ['git push --force *'] }, action: deny }
