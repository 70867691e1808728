"""The blind listening test: its sources, pairs, sound, saved answers and statistics. No Qt."""
