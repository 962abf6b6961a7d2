"""An SRDF as it was when it was read, for a library that takes the path of one."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from crocket._bindings.library import lib
from crocket.errors import BadInputError


@dataclass(frozen=True)
class Srdf:
    path: str
    text: bytes

    def __repr__(self) -> str:
        return f"Srdf({hashlib.sha256(self.text).hexdigest()})"

    @contextmanager
    def as_file(self) -> Iterator[str]:
        """The original while it is unchanged, so that messages name it."""
        is_unchanged = False
        with suppress(BadInputError):
            is_unchanged = os.path.isfile(self.path) and read_srdf(self.path) == self
        if is_unchanged:
            yield self.path
            return
        with tempfile.NamedTemporaryFile(prefix="crocket-", suffix=".srdf") as copy:
            copy.write(self.text)
            copy.flush()
            yield copy.name


def path_and_text(source: str | os.PathLike[str]) -> tuple[str, bytes]:
    """Of an XML file; or of the text itself, which has no path."""
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
        return "", source.encode()
    try:
        with Path(source).open("rb") as file:
            text = file.read(lib.CROCKET_MAX_FILE_BYTES + 1)  # which the library refuses
    except OSError as problem:
        raise BadInputError(f"{os.fspath(source)}: {problem.strerror}") from None
    return os.fspath(source), text


def read_srdf(source: str | os.PathLike[str] | Srdf) -> Srdf:
    """From a file, or from the text itself."""
    return source if isinstance(source, Srdf) else Srdf(*path_and_text(source))
