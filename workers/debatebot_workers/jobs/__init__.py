"""The work that the queues carry: holding a debate, and making a tracker match what is stored."""
