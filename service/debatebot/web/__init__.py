"""The HTTP side: it verifies, stores and answers, and leaves the thinking to the workers."""
