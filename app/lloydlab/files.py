"""Files that are written whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def write_whole(path: Path | str, chunks: Iterable[bytes]) -> None:
    write_all([(path, chunks)])


def write_all(outputs: Iterable[tuple[Path | str, Iterable[bytes]]]) -> None:
    """Write beside each file, and rename only once all are written, so that a failure replaces none.

    A device, a pipe or an open descriptor cannot be replaced. It is written to, after the files and before the renames.
    """
    streams, renames = [], []
    with ExitStack() as stack:
        for name, chunks in outputs:
            path = Path(name)
            with _named(path):
                if path.exists() and ((descriptor := _descriptor(path)) is not None or not path.is_file()):
                    streams.append((path, descriptor, chunks))
                    continue
                if path.exists() and not os.access(path, os.W_OK):
                    raise OSError(errno.EACCES, os.strerror(errno.EACCES))
                partial = path.resolve().with_name(f".{secrets.token_hex(8)}.partial")
                with partial.open("xb") as file:
                    stack.callback(partial.unlink, missing_ok=True)
                    if path.exists():
                        shutil.copymode(path, partial)
                    file.writelines(chunks)
                renames.append((partial, path))
        for path, descriptor, chunks in streams:
            with _named(path), path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as stream:
                stream.writelines(chunks)
        for partial, path in renames:
            with _named(path):
                partial.replace(path.resolve())


def rename_folder(folder: Path, target: Path) -> None:
    """`target` is new or an empty folder. Windows renames onto no folder, however empty."""
    with suppress(FileNotFoundError):
        target.rmdir()
    folder.rename(target)


def _descriptor(path: Path) -> int | None:
    """The descriptor that a name such as /dev/stdout stands for. Opening the name would empty the file behind it."""
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


@contextmanager
def _named(path: Path) -> Iterator[None]:
    """Make an error name the file that was asked for."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
