"""What receives and remembers: the rules, the trackers, the receiver and the store."""
