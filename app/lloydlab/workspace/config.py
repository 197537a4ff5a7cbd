"""What an operator can set. Each field is read from LLOYDLAB_<NAME>, and docs/deploy.md explains it."""

import re
from pathlib import Path

from platformdirs import user_data_path
from pydantic import ByteSize, Field, HttpUrl, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from lloydlab.errors import BadInput

GIB = 2**30


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LLOYDLAB_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("lloydlab", appauthor=False))
    url: HttpUrl | None = None
    hosts: str = ""
    frame_ancestors: str = ""
    password: SecretStr | None = None
    retention_days: PositiveFloat | None = None

    max_upload_bytes: ByteSize = ByteSize(GIB)
    max_columns: PositiveInt = 50_000
    max_k: PositiveInt = 1_000
    max_disk_bytes: ByteSize = ByteSize(50 * GIB)
    max_memory_bytes: ByteSize | None = None
    max_jobs: PositiveInt = 2
    max_queued_jobs: PositiveInt = 200
    cache_bytes: ByteSize = ByteSize(GIB)

    @field_validator("frame_ancestors")
    @classmethod
    def _as_in_a_policy(cls, given: str) -> str:
        sites = given.replace(",", " ").split()
        if not all(re.fullmatch(r"https?://(\*\.)?[A-Za-z0-9.-]+(:[0-9]+)?/?", site) for site in sites):
            raise ValueError("give each site as in https://course.example.org, with no path")
        return " ".join(sites)


def load(data_dir: Path | None = None) -> Config:
    try:
        return Config(data_dir=data_dir) if data_dir else Config()
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"LLOYDLAB_{str(fault['loc'][0]).upper()} is {fault['input']!r}: {fault['msg']}.") from error
