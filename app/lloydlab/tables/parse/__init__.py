"""Cells to numbers and dates, and what kind of column they make."""
