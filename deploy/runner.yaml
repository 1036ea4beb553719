# A runner's own config. Its agents can read it, so it holds no secrets and no policy: only these limits apply.
recording: { retention_days: 30, max_total_size_mb: 512 }
