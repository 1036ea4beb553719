apiVersion: 1
providers:
  - { name: belay, type: file, options: { path: /etc/grafana/dashboards } }
