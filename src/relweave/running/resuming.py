"""A run's record, from which a later run takes the results that it need not work out again.

It is a hidden folder beside the output. `journal` holds each result as it comes, under its input's digest. When the run
ends, `index` takes its place, with the digest for each line of the output. Both start with the run's settings.
"""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from typing import IO, Any

import msgspec
from xopen import xopen

from relweave.errors import UsageError
from relweave.running.output import replacing

_DIGEST_BYTES = 16
_DIGEST = 2 * _DIGEST_BYTES


def digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=_DIGEST_BYTES).hexdigest().encode()


class RunRecord(ExitStack):
    """It holds the results of an unfinished run with these settings, or else, with `reuse`, those of the output."""

    def __init__(self, output: Path, settings: Mapping[str, Any], *, reuse: bool) -> None:
        super().__init__()
        self._output = output.resolve()
        self._folder = self._output.with_name(f".{self._output.name[:200]}.relweave")
        self._journal, self._index = self._folder / "journal", self._folder / "index"
        self._header = msgspec.json.encode(settings) + b"\n"
        self._offsets: dict[bytes, int] = {}
        self._lock = Lock()
        if not (self._journal.exists() and (reuse or self._has_our_settings())):
            with replacing(self._journal) as draft, draft.open("wb") as file:
                file.write(self._header)
                file.writelines(self._finished_entries() if reuse and self._index.exists() else ())
        self._reader = self.enter_context(self._journal.open("rb"))
        self._check_settings(self._reader)
        offset = self._reader.tell()
        # A kill can leave half a line.
        for entry in (entry for entry in self._reader if entry.endswith(b"\n")):
            self._offsets[entry[:_DIGEST]] = offset + _DIGEST
            offset += len(entry)
        self._writer = self.enter_context(self._journal.open("ab"))
        self._writer.truncate(offset)
        for left_by_a_kill in self._folder.glob(".relweave-*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)

    def __contains__(self, key: bytes) -> bool:
        return key in self._offsets

    def __getitem__(self, key: bytes) -> bytes:
        with self._lock:
            self._reader.seek(self._offsets[key])
            return self._reader.readline()

    def write(self, results: Iterable[tuple[bytes, bytes]]) -> None:
        """Write each input's line to the output, which is replaced only once all have come."""
        with replacing(self._index) as index_draft, index_draft.open("wb") as index:
            index.write(self._header)
            with replacing(self._output, self._folder) as draft, xopen(draft, "wb", threads=0) as file:
                for key, line in results:
                    if key not in self:
                        self._writer.write(key + line)
                        self._writer.flush()
                    file.write(line)
                    index.write(key + digest(line) + b"\n")
        self.close()
        self._journal.unlink(missing_ok=True)

    def __exit__(self, *failure: Any) -> None:
        super().__exit__(*failure)
        if self._journal.exists() and self._journal.stat().st_size == len(self._header):  # nothing to resume
            self._journal.unlink()
            if not self._index.exists():
                shutil.rmtree(self._folder, ignore_errors=True)

    def _has_our_settings(self) -> bool:
        with self._journal.open("rb") as file:
            return file.readline() == self._header

    def _finished_entries(self) -> Iterator[bytes]:
        if not self._output.exists():
            return
        with self._index.open("rb") as index, xopen(self._output, "rb", threads=0) as lines:
            self._check_settings(index)
            inputs = {entry[_DIGEST:-1]: entry[:_DIGEST] for entry in index}
            for number, line in enumerate(lines, start=1):
                if (own := digest(line)) not in inputs:
                    raise UsageError(f"{self._output}:{number} has been edited, and would be lost: name another file")
                yield inputs[own] + line

    def _check_settings(self, file: IO[bytes]) -> None:
        before, now = msgspec.json.decode(file.readline()), msgspec.json.decode(self._header)
        if changed := [name for name in now if before.get(name) != now[name]]:
            self.close()
            raise UsageError(
                f"the earlier run of {self._output} differs in its {' and '.join(changed)}: give the same options, "
                "or start again without --resume and --update"
            )
