"""The experiments of the Flexible Grids paper."""
