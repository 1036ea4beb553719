#!/bin/sh
# Gives Prometheus a viewer's token, unless the one that it has is good.
set -eu
export BELAY_URL=http://gateway:7420
if [ -s /token/viewer ] && BELAY_TOKEN=$(cat /token/viewer) belay runs --limit 1 >/dev/null; then exit; fi
BELAY_TOKEN=$(cat /credentials/gateway/token)
export BELAY_TOKEN
belay token revoke prometheus 2>/dev/null || true
umask 077
belay token add prometheus --role viewer >/token/viewer
# The user of Prometheus's image.
chown 65534 /token/viewer
