# A Temporal cluster on PostgreSQL, for `temporal = "external"`. docs/temporal.md explains its use.
# It has no authentication, so its ports are on loopback only.
name: synod

x-database: &database
  SQL_PLUGIN: postgres12
  SQL_HOST: postgres
  SQL_PORT: "5432"
  SQL_USER: temporal
  SQL_PASSWORD: &password ${SYNOD_POSTGRES_PASSWORD:-temporal}

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the socket also answers while the first start is still setting up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 3s
      retries: 40

  # Creates or upgrades both schemas. Running it again changes nothing.
  schema:
    image: &tools temporalio/admin-tools:1.31.0
    depends_on:
      postgres: {condition: service_healthy}
    environment: *database
    entrypoint: [sh, -ec]
    command:
      - |
        prepare() {
          temporal-sql-tool --database "$$1" create-database
          temporal-sql-tool --database "$$1" setup-schema --version 0.0
          temporal-sql-tool --database "$$1" update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: {condition: service_completed_successfully}
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: &settings /etc/temporal/synod.yaml
    configs:
      - {source: settings, target: *settings}
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, nc, -z, localhost, "7233"]
      interval: 3s
      retries: 40

  # Creates the namespace "default" with synod's search attributes. A new namespace takes a moment to be known.
  namespace:
    image: *tools
    restart: on-failure:20
    depends_on:
      temporal: {condition: service_healthy}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -ec]
    command:
      - |
        sleep 2
        temporal operator namespace describe --namespace default ||
          temporal operator namespace create --namespace default --retention 720h
        for name in SynodTask SynodType SynodState; do
          temporal operator search-attribute create --namespace default --name "$$name" --type Keyword
        done

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: {condition: service_healthy}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"
      TEMPORAL_DISABLE_NEWS_FETCH: "true"
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      test: [CMD, nc, -z, localhost, "8080"]
      interval: 3s
      retries: 40

  # Optional: `docker compose --profile worker up -d`. docs/pools.md explains its use.
  worker:
    profiles: [worker]
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      namespace: {condition: service_completed_successfully}
    command: [--pool, "${SYNOD_POOL:-team}"]
    user: ${SYNOD_UID:-1000} # the owner of the shared folder
    stop_grace_period: 1h # for the drain
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      ANTHROPIC_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
      CODEX_API_KEY:
    volumes:
      - worker:/home/synod
      - {type: bind, source: "${SYNOD_SHARED_DIR:-/srv/synod}", target: /shared}

configs:
  settings:
    content: |
      frontend.enableServerVersionCheck:
        - value: false

volumes:
  postgres:
  worker:
