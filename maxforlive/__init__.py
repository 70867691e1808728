"""The Max for Live device: its source, its builder and the built file."""
