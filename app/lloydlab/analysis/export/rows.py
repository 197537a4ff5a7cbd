"""The rows with their clusters, in the format that a file's name asks for."""

from collections.abc import Iterator
from pathlib import Path

from lloydlab.analysis.clustering import Labelled
from lloydlab.analysis.export.csv import rows_csv
from lloydlab.analysis.export.parquet import rows_parquet
from lloydlab.analysis.export.xlsx import rows_xlsx

ROW_FORMATS = {".csv": rows_csv, ".xlsx": rows_xlsx, ".parquet": rows_parquet}


def rows_for(path: Path | str, labelled: Labelled) -> Iterator[bytes]:
    """CSV, unless the name ends in another of the formats."""
    return ROW_FORMATS.get(Path(path).suffix.lower(), rows_csv)(labelled)
