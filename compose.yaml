# A server, two workers and PostgreSQL. Put ENDPOINT_API_KEY and POSTGRES_PASSWORD in .env, with any other
# setting, and run: docker compose up
x-reweave: &reweave
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    REWEAVE_DB: postgres://reweave@db/reweave
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    ENDPOINT_API_KEY: ${ENDPOINT_API_KEY:?set ENDPOINT_API_KEY in .env}
  volumes: [data:/data]
  depends_on:
    db: {condition: service_healthy}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  restart: unless-stopped

services:
  server:
    <<: *reweave
    command: [serve, --no-worker]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *reweave
    command: [worker]
    healthcheck: {disable: true} # a worker listens on no port
    deploy: {replicas: 2}

  db:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: reweave
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: [db:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=reweave]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  db:
