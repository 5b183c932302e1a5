name: rollcall

x-rollcall: &rollcall
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  entrypoint:
    - sh
    - -ec
    - |
      export DATABASE_URL="postgres://rollcall:$$(cat /secrets/postgres)@postgres:5432/rollcall"
      export REDIS_URL="redis://:$$(cat /secrets/redis)@redis:6379"
      exec "$$@"
    - sh
  # Taken from your shell or from a .env file beside this one, when set.
  environment:
    HF_ENDPOINT:
    HF_TOKEN:
    NODE_EXTRA_CA_CERTS: ${NODE_EXTRA_CA_CERTS:+/etc/rollcall/authorities.pem}
    ROLLCALL_ACCESS:
    ROLLCALL_REVIEW:
    ROLLCALL_ADMIN_GROUPS:
    ROLLCALL_ADMIN_TOKEN:
    ROLLCALL_ALLOW_NETWORKS:
    ROLLCALL_CHECK_INTERVAL_SECONDS:
    ROLLCALL_RECRAWL_INTERVAL_SECONDS:
    ROLLCALL_CLUSTER_DOMAIN:
    ROLLCALL_CORS_ORIGINS:
    ROLLCALL_DNS_SERVERS:
    ROLLCALL_EMBEDDING_MODEL:
    ROLLCALL_TRUSTED_KEYS:
    ROLLCALL_HEARTBEAT_FILE:
    ROLLCALL_HOST_NAMES:
    ROLLCALL_HOST_REQUESTS_PER_SECOND:
    ROLLCALL_KEEP_SEARCH_DAYS:
    ROLLCALL_KEY_RATE_FACTOR:
    ROLLCALL_LOG_LEVEL:
    ROLLCALL_MAX_CARDS_PER_SITE:
    ROLLCALL_NO_PROXY:
    ROLLCALL_OIDC_AUDIENCE:
    ROLLCALL_OIDC_CLIENT_ID:
    ROLLCALL_OIDC_CLIENT_SECRET:
    ROLLCALL_OIDC_GROUPS_CLAIM:
    ROLLCALL_OIDC_ISSUER:
    ROLLCALL_OIDC_SCOPES:
    ROLLCALL_POLICY_FILE: ${ROLLCALL_POLICY_FILE:+/etc/rollcall/policy.yaml}
    ROLLCALL_PROXY_URL:
    ROLLCALL_PUBLIC_URL:
    ROLLCALL_READS_PER_MINUTE:
    ROLLCALL_SERVICE_ACCOUNT_DIR:
    ROLLCALL_SUBMISSIONS_PER_MINUTE:
    ROLLCALL_TRUSTED_PROXIES:
    ROLLCALL_UNKEYED_CLIENT_QUEUE:
    ROLLCALL_UNKEYED_REPORTS_MIB:
    ROLLCALL_UNKEYED_SITE_AGENTS:
    ROLLCALL_UNKEYED_SITE_MIB:
    ROLLCALL_UNKEYED_TOTAL_AGENTS:
    ROLLCALL_UNKEYED_TOTAL_MIB:
    ROLLCALL_UNKEYED_TOTAL_QUEUE:
    ROLLCALL_USER_GROUPS:
    # Fixed, whatever .env says.
    PORT: 3000
    ROLLCALL_HOST: 0.0.0.0
    ROLLCALL_DATA_DIR: /data
  # All of .env, so that a misspelt setting stops the start; and the secrets that the policy file names.
  env_file: [{ path: .env, required: false }, { path: policy.env, required: false }]
  extra_hosts: ['host.docker.internal:host-gateway']
  volumes:
    - secrets:/secrets:ro
    - data:/data
    - type: bind
      source: ${ROLLCALL_POLICY_FILE:-/dev/null}
      target: /etc/rollcall/policy.yaml
      read_only: true
    - type: bind
      source: ${NODE_EXTRA_CA_CERTS:-/dev/null}
      target: /etc/rollcall/authorities.pem
      read_only: true
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 60s

services:
  api:
    <<: *rollcall
    command: [rollcall, serve, --role, api]
    ports: ['127.0.0.1:${PORT:-3000}:3000']
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]

  worker:
    <<: *rollcall
    command: [rollcall, serve, --role, worker]

  # Writes a random password for each store on the first run, and keeps them afterwards.
  secrets:
    image: busybox:1.37
    network_mode: none
    command:
      - sh
      - -ec
      - |
        for store in postgres redis; do
          [ -s /secrets/$$store ] && continue
          od -An -N24 -tx1 /dev/urandom | tr -d ' \n' > /secrets/draft
          mv /secrets/draft /secrets/$$store
        done
        sync /secrets/*
    volumes:
      - secrets:/secrets

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: rollcall
      # As the private Postgres and the tests have it, so text sorts alike everywhere.
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes:
      - secrets:/secrets:ro
      - postgres:/var/lib/postgresql
    healthcheck:
      <<: *health
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, '5432', -U, rollcall]
    depends_on:
      secrets: { condition: service_completed_successfully }

  redis:
    image: redis:8
    restart: unless-stopped
    user: redis
    command:
      - sh
      - -ec
      - exec redis-server --port 6379 --requirepass "$$(cat /secrets/redis)" --maxmemory-policy noeviction --appendonly yes
    volumes:
      - secrets:/secrets:ro
      - redis:/data
    healthcheck:
      <<: *health
      test: [CMD, sh, -c, 'REDISCLI_AUTH=$$(cat /secrets/redis) redis-cli -p 6379 ping | grep -q PONG']
    depends_on:
      secrets: { condition: service_completed_successfully }

volumes:
  data:
  postgres:
  redis:
  secrets:
