global:
  scrape_interval: 15s
scrape_configs:
  - job_name: belay
    authorization: { credentials_file: /token/viewer }
    static_configs: [{ targets: ['gateway:7420'] }]
