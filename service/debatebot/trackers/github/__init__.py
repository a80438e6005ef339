"""GitHub. Nothing is imported here, so that the receiver loads the webhook without the API client."""
