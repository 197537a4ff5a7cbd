"""A table to the matrix that is clustered, and back."""
