"""Writing the user's files without losing one."""

import os
import secrets
from contextlib import suppress
from pathlib import Path


def is_same_file(path: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    with suppress(OSError):  # either does not exist
        return os.path.samefile(path, other)
    return False


def write_atomically(path: Path, text: bytes) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        path.write_bytes(text)
        return
    draft = path.with_name(f".crocket-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as problem:
        raise type(problem)(problem.errno, problem.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
