"""Getting a new installation going: `init` sets it up, and `doctor` says what is wrong with it."""
