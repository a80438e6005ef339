"""A worker container's health check: Redis hears from a worker of this host on each queue."""

import os
import socket
import sys

from debatebot.operations.health import QUEUES, live_workers
from debatebot.store import connect

redis = connect(os.environ["REDIS_URL"])
if silent := [queue for queue in QUEUES if socket.gethostname() not in live_workers(redis, queue)]:
    sys.exit(f"This host has no live worker for: {', '.join(silent)}.")
