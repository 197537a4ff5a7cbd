"""Measures of a clustering, on plain arrays."""
