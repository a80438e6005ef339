# docker compose --file deploy/compose.yaml up --detach --build
# It needs .env and debatebot.toml in the repository's root, where `debatebot init` writes them.
name: debatebot

x-debatebot: &debatebot
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: ../.env
  environment: # these win over .env, whose paths are the host's
    REDIS_URL: redis://redis:6379/0
    DEBATEBOT_DATA_DIR: /data
    DEBATEBOT_CONFIG: /etc/debatebot/debatebot.toml
  configs: # add any voice files beside it, and for git over SSH mount a key and known_hosts at /data/.ssh
    - source: settings
      target: /etc/debatebot/debatebot.toml
  depends_on:
    redis:
      condition: service_healthy
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local # it rotates

services:
  receiver:
    <<: *debatebot
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:${RECEIVER_PORTS:-8000}:8000"] # put a TLS proxy in front
    stop_grace_period: 15s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from http.client import HTTPConnection as C; c = C('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200
      interval: 15s
      timeout: 5s
      start_period: 30s

  worker:
    <<: *debatebot
    command: [work, --workers, "4"]
    volumes: [clones:/data]
    stop_grace_period: 10m # running debates finish; one that takes longer resumes from its saved answers
    healthcheck:
      test: [CMD, python, /opt/debatebot/worker_health.py]
      interval: 60s
      timeout: 20s
      start_period: 60s

  redis:
    image: redis:7-alpine
    # A webhook is acknowledged only once it is on disk, and a record is never evicted.
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes: [redis:/data]
    restart: unless-stopped
    stop_grace_period: 1m
    logging: *logging
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      timeout: 3s
      start_period: 60s

configs:
  settings:
    file: ../debatebot.toml

volumes:
  clones:
  redis:
