# From the repository's root: docker build -f deploy/Dockerfile -t belay .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
# The client of KurrentDB goes in too, so that one image serves every store.
RUN npm ci --ignore-scripts \
 && npm run build \
 && npm pack --ignore-scripts --pack-destination /tmp \
 && npm install --global --ignore-scripts --prefix /opt/belay /tmp/belay-*.tgz @kurrent/kurrentdb-client@1.3.1

FROM node:22-bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10002 --user-group belay-supervisor \
 && useradd --uid 10003 --user-group belay-projector \
 && useradd --uid 10004 --user-group belay-gateway \
 && useradd --uid 10005 --user-group --create-home --shell /bin/bash belay-runner \
 && install -d -m 700 -o belay-runner -g belay-runner /var/lib/belay-runner
COPY --from=build /opt/belay /opt/belay
ENV PATH=/opt/belay/bin:$PATH LANG=C.UTF-8
# The image holds no coding agent. For a runner, build an image from this one and install your agents in it.
USER belay-runner
WORKDIR /home/belay-runner
CMD ["belay", "--help"]
