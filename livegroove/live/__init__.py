"""The live engine's musical logic. Time and ports are passed in."""
