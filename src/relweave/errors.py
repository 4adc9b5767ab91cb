"""The errors that a user can cause, and so can mend."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class RelweaveError(Exception):
    """Something was refused or failed. The message names the cause."""


class InputError(RelweaveError, ValueError):
    """A file or a record cannot be used."""

    def __init__(self, cause: str, source: str | None = None) -> None:
        super().__init__(f"{source}: {cause}" if source else cause)


class ModelError(RelweaveError):
    """A model folder or a knowledge store cannot be loaded."""


class UsageError(RelweaveError, ValueError):
    """An option or a setting is wrong."""


ErrorHandler = Callable[[InputError], None]


def raise_error(error: InputError) -> None:
    """The default `ErrorHandler`: stop at the first bad record."""
    raise error


def ignore_error(_: InputError) -> None:
    """For a second look at inputs whose errors the real reading reports."""


class MissingExtraError(RelweaveError, ImportError):
    """An optional part of relweave is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if extra == "paragraph" and sys.version_info >= (3, 14):
            cause = "this needs the `paragraph` extra, and so Python 3.13: gensim has no build for a later one"
            raise MissingExtraError(cause) from None
        command = f"pip install {shlex.quote(f'relweave[{extra}] @ {_installed_from()}')}"
        raise MissingExtraError(f"this needs the `{extra}` extra ({error.name} is missing). Run: {command}") from None


def _installed_from() -> str:
    """The path or git URL that pip recorded. relweave is not on PyPI, so its name alone will not do."""
    from importlib.metadata import distribution  # slow to import

    origin = json.loads(distribution("relweave").read_text("direct_url.json") or "{}")
    url: str = origin.get("url", "file:///PATH/TO/relweave")
    return f"git+{url}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else url
