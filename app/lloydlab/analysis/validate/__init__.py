"""Whether the clusters can be trusted: silhouette, stability, cross-tables, and other starts."""
