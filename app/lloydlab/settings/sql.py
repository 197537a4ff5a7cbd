"""What decides a model's SQL."""

from dataclasses import dataclass
from typing import Literal

from lloydlab.errors import BadInput
from lloydlab.settings.fields import Checked, setting

Dialect = Literal["sqlite", "postgres", "duckdb", "mysql", "bigquery", "snowflake", "tsql"]
OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


@dataclass(frozen=True, kw_only=True)
class SqlSettings(Checked):
    table: str = setting("customers", "The table to read, as NAME or SCHEMA.NAME.", label="Table", metavar="NAME")
    dialect: Dialect = setting(
        "sqlite",
        "The database. The first three are tested by running the query; the others are only generated.",
        label="Database",
        labels={
            "sqlite": "SQLite",
            "postgres": "PostgreSQL",
            "duckdb": "DuckDB",
            "mysql": "MySQL",
            "bigquery": "BigQuery",
            "snowflake": "Snowflake",
            "tsql": "SQL Server",
        },
    )

    def __post_init__(self) -> None:
        if isinstance(self.dialect, str):
            name = self.dialect.lower().replace(" ", "").replace("_", "")
            object.__setattr__(self, "dialect", OTHER_NAMES.get(name, name))
        super().__post_init__()
        if not all(self.table.split(".")) or "\0" in self.table:
            raise BadInput(f"{self.table[:60]!a} is not a table's name. Give it as NAME or SCHEMA.NAME.")
