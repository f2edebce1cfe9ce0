"""Writing files so that nothing is lost: no input is overwritten, and a failed write leaves the earlier file whole."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from reference.errors import InvalidInput


def require_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, an output that has no folder, or that is also an input or another output."""
    taken = [path for path in inputs if path is not None and path.exists()]
    for path in filter(None, outputs):
        if path.is_dir():
            raise InvalidInput(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise InvalidInput(f"cannot write {path}: there is no folder {path.parent}")
        for other in taken:
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise InvalidInput(f"cannot write {path}: that would overwrite {other}, which this command also uses")
        taken.append(path)


@contextmanager
def atomic_output(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends. If the block raises, `path` is as it was."""
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open("wb") as stream:
            yield stream
        return

    target = path.resolve()  # a link keeps pointing at the file
    partial = target.with_name(f"{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def growing_output(path: Path) -> Iterator[BinaryIO]:
    """As `atomic_output`, but where there is no earlier file to lose, the new one can be read while it grows."""
    if path.exists():
        with atomic_output(path) as file:
            yield file
    else:
        with path.open("wb") as file:
            yield file
