"""Files that are written whole or not at all."""

import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path


def write_whole(path: Path | str, chunks: Iterable[bytes]) -> None:
    """Write beside the file, and rename at the end. A device or a pipe cannot be replaced, so it is written to."""
    path = Path(path)
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            file.writelines(chunks)
        return
    path = path.resolve()
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.writelines(chunks)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)
