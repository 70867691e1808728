"""Hits, musical time, drum maps and the Flexible Grid. Pure numpy."""
