"""Output that appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from relweave.errors import UsageError


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if the block ends well.

    It lies in `scratch`, a folder on the same disk, or else beside `path`.
    """
    if path.is_dir():
        raise UsageError(f"{path} is a folder: name a file to write")
    if path.exists() and not path.is_file():  # a device or a named pipe
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch or path.parent, prefix=".relweave-") as folder:
        draft = Path(folder) / path.name
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
