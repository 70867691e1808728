"""What livegroove reads and writes on disk."""
