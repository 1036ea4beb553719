#!/bin/sh
# Makes what is missing, and gives each service its own folder. The runner's stays root's.
set -eu
belay credentials /credentials --node nats --runner main
cp /single.conf /credentials/nats-1/nats.conf
chown -R 10001 /credentials/nats-1
chown 10001 /var/lib/belay-nats
for service in supervisor projector gateway; do
  chown -R "belay-$service" "/credentials/$service"
done
