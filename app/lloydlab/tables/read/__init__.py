"""A file to a grid of cells, and the grid to a table."""
