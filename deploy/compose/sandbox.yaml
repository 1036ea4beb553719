# Lets the runner confine its agents: docker compose -f compose.yaml -f sandbox.yaml up --build --detach
# Docker's defaults forbid the namespaces and the /proc that bubblewrap needs. Lifting them exposes more of the kernel
# to the runner's container, so use this only with `sandbox.enabled` in config.yaml.
services:
  runner:
    security_opt: ['seccomp=unconfined', 'apparmor=unconfined', 'systempaths=unconfined']
