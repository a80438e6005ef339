"""Issue trackers: each turns webhooks into events and implements `base.Tracker`."""
