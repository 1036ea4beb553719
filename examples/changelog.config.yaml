# For changelog.plan.yaml. What no rule covers waits for a person.
policies:
  rules:
    - { name: no-push, match: { commands: ['git push *'] }, action: deny }
    - { name: history, match: { commands: ['git log *', 'git show *', 'git diff *'] }, action: allow }
    - { name: changelog, match: { kinds: [edit, write], paths: [CHANGELOG.md] }, action: allow }

hooks:
  # A hook is told of its occasion as JSON on stdin.
  - { name: keep-a-log, event: run_stop, command: [sh, -c, 'cat >> "$HOME/belay-runs.jsonl"'] }
