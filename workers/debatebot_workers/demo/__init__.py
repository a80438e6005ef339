"""`debatebot demo`: the real service beside a stand-in tracker, with no account."""
