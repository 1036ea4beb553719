# One machine, with Prometheus and Grafana:
#   GRAFANA_PASSWORD=... docker compose up --build --detach
# With the journal in KurrentDB, add `--profile kurrentdb` and BELAY_JOURNAL='kurrentdb://kurrentdb:2113?tls=false'.
name: belay

x-image: &image
  image: belay
  pull_policy: never

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-ready: &ready
  test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:7421/ready']
  interval: 5s
  start_period: 60s

x-environment: &environment
  BELAY_CONFIG: /etc/belay/config.yaml
  BELAY_DATA: /tmp/belay
  BELAY_JOURNAL: ${BELAY_JOURNAL:-jetstream}
  BELAY_HEALTH_PORT: '7421'

# These three keep nothing of their own.
x-service: &service
  <<: [*image, *confined]
  init: true
  read_only: true
  tmpfs: [/tmp]
  working_dir: /
  volumes: ['credentials:/credentials:ro', './config.yaml:/etc/belay/config.yaml:ro']
  networks: [services]
  healthcheck: *ready
  depends_on:
    nats: { condition: service_healthy }
    kurrentdb: { condition: service_healthy, required: false }

services:
  credentials:
    <<: *image
    build: { context: ../.., dockerfile: deploy/Dockerfile }
    pull_policy: build
    user: root
    command: [sh, /credentials.sh]
    network_mode: none
    volumes:
      - credentials:/credentials
      - nats:/var/lib/belay-nats
      - ./credentials.sh:/credentials.sh:ro
      - ../nats/single.conf:/single.conf:ro

  nats:
    <<: *confined
    image: nats:2.10.27-alpine
    user: '10001'
    read_only: true
    working_dir: /credentials/nats-1
    command: [nats-server, -c, nats.conf]
    environment:
      NATS_NAME: nats-1
      NATS_LISTEN: '"0.0.0.0:4222"'
      NATS_MONITOR: '"127.0.0.1:8222"'
      NATS_SINGLE_STORE: '"/var/lib/belay-nats/single"'
    volumes: ['credentials:/credentials:ro', 'nats:/var/lib/belay-nats']
    networks: [services, agents]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
      interval: 5s
    depends_on:
      credentials: { condition: service_completed_successfully }

  supervisor:
    <<: *service
    user: belay-supervisor
    command: [belay, supervisor]
    environment:
      <<: *environment
      BELAY_NATS_FILE: /credentials/supervisor/nats.url
      BELAY_SEAL_KEY_FILE: /credentials/supervisor/seal.key

  projector:
    <<: *service
    user: belay-projector
    command: [belay, projector]
    environment:
      <<: *environment
      BELAY_NATS_FILE: /credentials/projector/nats.url

  gateway:
    <<: *service
    user: belay-gateway
    command: [belay, gateway]
    environment:
      <<: *environment
      BELAY_NATS_FILE: /credentials/gateway/nats.url
      BELAY_OWNER_TOKEN_FILE: /credentials/gateway/token
      BELAY_SEAL_PUB_FILE: /credentials/gateway/seal.pub
    networks: [services, monitoring]
    ports: ['127.0.0.1:7420:7420']

  runner:
    <<: [*image, *confined]
    init: true
    # Root opens the runner's URL and then gives way, so that no agent can read the file.
    user: root
    cap_add: [SETUID, SETGID, KILL]
    working_dir: /
    command:
      - sh
      - -c
      - >-
        exec setpriv --reuid belay-runner --regid belay-runner --init-groups env --chdir /home/belay-runner
        node --no-global-search-paths /opt/belay/bin/belay runner --nats-file - < /credentials/runner-main/nats.url
    environment:
      HOME: /home/belay-runner
      BELAY_CONFIG: /etc/belay/runner.yaml
      BELAY_DATA: /var/lib/belay-runner
      BELAY_HEALTH_PORT: '7421'
    volumes:
      - credentials:/credentials:ro
      - ../runner.yaml:/etc/belay/runner.yaml:ro
      - runner:/var/lib/belay-runner
      - agents:/home/belay-runner
    networks: [agents]
    stop_grace_period: 60s
    healthcheck: *ready
    depends_on:
      supervisor: { condition: service_healthy }

  prometheus-token:
    <<: *image
    user: root
    command: [sh, /prometheus-token.sh]
    volumes:
      - credentials:/credentials:ro
      - prometheus-token:/token
      - ./prometheus-token.sh:/prometheus-token.sh:ro
    networks: [monitoring]
    depends_on:
      gateway: { condition: service_healthy }

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - prometheus-token:/token:ro
      - prometheus:/prometheus
    networks: [monitoring]
    depends_on:
      prometheus-token: { condition: service_completed_successfully }

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?Choose a password for the admin of Grafana}
    volumes:
      - ./grafana-datasources.yaml:/etc/grafana/provisioning/datasources/belay.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/belay.yaml:ro
      - ../grafana/belay.json:/etc/grafana/dashboards/belay.json:ro
      - grafana:/var/lib/grafana
    networks: [monitoring]
    ports: ['127.0.0.1:3000:3000']

  # It has no TLS and no login, so it publishes no port and shares no network with the agents.
  kurrentdb:
    <<: *confined
    profiles: [kurrentdb]
    image: kurrentplatform/kurrentdb:26.1.1
    environment:
      KURRENTDB_INSECURE: 'true'
    volumes: ['kurrentdb:/var/lib/kurrentdb']
    networks: [services]
    healthcheck:
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:2113/health/live']
      interval: 5s
      start_period: 60s

networks: { services: {}, agents: {}, monitoring: {} }

volumes:
  {
    credentials: {},
    nats: {},
    runner: {},
    agents: {},
    prometheus-token: {},
    prometheus: {},
    grafana: {},
    kurrentdb: {},
  }
