"""A model as one SELECT. sqlglot quotes every name and text, and writes each dialect."""
