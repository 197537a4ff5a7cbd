"""How much of a file may be read."""

from dataclasses import dataclass

from lloydlab.errors import OverLimit


@dataclass(frozen=True)
class Limits:
    """The largest table that is read. The bytes are counted again after unpacking."""

    max_bytes: int = 1 << 30
    max_columns: int = 50_000

    def check_bytes(self, n_bytes: int, what: str = "Unpacked, the file") -> None:
        if n_bytes > self.max_bytes:
            raise OverLimit(f"{what} is over the limit of {self.max_bytes:,} bytes. Keep fewer rows or columns.")

    def check_columns(self, n_columns: int) -> None:
        if n_columns > self.max_columns:
            raise OverLimit(f"The table is over the limit of {self.max_columns:,} columns. Keep fewer columns.")

    def check_shape(self, n_rows: int, n_columns: int) -> None:
        """Refuse a grid that would be over a limit as plain text, where even a blank cell takes a separator."""
        self.check_columns(n_columns)
        self.check_bytes(n_rows * n_columns, f"With {n_rows:,} rows of {n_columns:,} cells, the table")


OWN_FILE = Limits(max_bytes=1 << 36, max_columns=1 << 22)
"""For the user's own file on their own machine: in effect, whatever fits in memory."""
