"""The long-running processes, and keeping them running."""
