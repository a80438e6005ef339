"""Linear. Nothing is imported here, so that the receiver can load `webhook` without the API client."""
