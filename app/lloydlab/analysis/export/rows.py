"""The rows with their clusters, in the format that a file's name asks for."""

from collections.abc import Callable, Iterator
from pathlib import Path

from lloydlab.analysis.clustering import Labelled
from lloydlab.analysis.export.csv import rows_csv
from lloydlab.analysis.export.parquet import rows_parquet
from lloydlab.analysis.export.xlsx import rows_xlsx

ROW_FORMATS: dict[str, Callable[[Labelled], Iterator[bytes]]] = {".xlsx": rows_xlsx, ".parquet": rows_parquet}


def rows_for(path: Path | str, labelled: Labelled) -> Iterator[bytes]:
    """Delimited text, unless the name ends in another of the formats."""
    suffix = Path(path).suffix.lower()
    return ROW_FORMATS[suffix](labelled) if suffix in ROW_FORMATS else rows_csv(labelled, suffix)
