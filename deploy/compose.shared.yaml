# Added to compose.yaml, this lets workers on other machines reach Redis. The connection isn't encrypted, so
# REDIS_ADDRESS must be this machine's address on a private network.

x-signed-in: &signed-in
  environment:
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it to a long secret of letters and digits}@redis:6379/0

services:
  receiver: *signed-in
  worker: *signed-in
  redis:
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction,
              --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    ports: ["${REDIS_ADDRESS:?set it to a private address of this machine}:6379:6379"]
