"""What thinks: protocols, models, the scan, the jobs that run them, and the command line."""
