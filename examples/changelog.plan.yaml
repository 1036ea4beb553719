# Claude Code writes a changelog in a worktree, and a script checks it. In any git repository:
#
#   belay plan run path/to/changelog.plan.yaml --config path/to/changelog.config.yaml
name: changelog
budget: { max_wall_seconds: 600 }
tasks:
  - id: write
    agent: claude
    writes: true
    prompt: Read the git log, and write or update CHANGELOG.md. End with one line on what you changed.
  - id: check
    depends_on: [write]
    writes: false
    shell: |
      set -e
      test -s CHANGELOG.md
      git status --short
      cat "$PLAN_BRIEFING"
