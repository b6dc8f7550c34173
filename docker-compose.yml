# A lab server. docs/lab-server.md explains the three variables that .env must set.

x-sigstudy: &sigstudy
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    DATABASE_URL: postgres://sigstudy:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres:5432/sigstudy
    REDIS_URL: redis://redis:6379/0
    SIGSTUDY_BACKUP_DAYS: ${SIGSTUDY_BACKUP_DAYS:-5}
    SIGSTUDY_SECRET_KEY: ${SIGSTUDY_SECRET_KEY:?set SIGSTUDY_SECRET_KEY in .env}
    SIGSTUDY_URL: ${SIGSTUDY_URL:?set SIGSTUDY_URL in .env}
  volumes:
    - data:/data
    - compiled:/cache

services:
  web:
    <<: *sigstudy
    command: [sigstudy, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"] # for the HTTPS proxy on this machine
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *sigstudy
    command: [sigstudy, worker]
    deploy: { replicas: 2 }
    depends_on:
      web: { condition: service_healthy } # it has migrated the database
    healthcheck:
      test: [CMD, sigstudy, worker, --check]
      interval: 60s
      start_period: 30s

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: sigstudy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sigstudy]
      interval: 5s
      start_period: 30s

  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    # Messages only wake workers, so Redis has nothing to keep.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  database:
  data:
  compiled:
