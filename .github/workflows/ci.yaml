name: CI

on:
  push: { branches: [main] }
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 20, cache: npm }
      - name: Allow the network namespace that keeps real agents on loopback
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  kurrentdb:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    services:
      kurrentdb:
        image: kurrentplatform/kurrentdb:26.1.1
        env:
          KURRENTDB_INSECURE: 'true'
        ports: ['2113:2113']
        options: --health-cmd "curl --fail --silent http://127.0.0.1:2113/health/live" --health-interval 5s --health-retries 24
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 20, cache: npm }
      - run: npm ci --ignore-scripts
      # Not through `npm run jest`, whose network namespace would hide the server.
      - run: node --experimental-vm-modules node_modules/jest/bin/jest.js libs/journal/src/kurrent
        env:
          KURRENTDB_URL: kurrentdb://127.0.0.1:2113?tls=false

  compose:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    defaults:
      run: { working-directory: deploy/compose }
    env:
      GRAFANA_PASSWORD: only-for-this-job
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - run: docker compose up --build --detach
      - name: The doctor finds nothing wrong
        run: |
          for _ in $(seq 12); do
            docker compose exec -T gateway belay doctor --url http://127.0.0.1:7420 && exit
            sleep 5
          done
          docker compose logs
          exit 1
