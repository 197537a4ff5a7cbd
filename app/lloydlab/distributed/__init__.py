"""Everything that knows of Dask: tables in many files, and Dask arrays and data frames."""
