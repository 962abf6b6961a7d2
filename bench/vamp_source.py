"""Compiles C++ against the headers of VAMP's source distribution, since VAMP has no wheels.

Unpack that at $VAMP_SOURCE, and install the headers of Eigen and pdqsort (Debian's libeigen3-dev
and pdqsort-dev). What is compiled stays in that folder, and is used again.
"""

import ctypes
import hashlib
import os
import subprocess
from email import message_from_string
from pathlib import Path

# From -O3 on, these are the flags of its own release build.
FLAGS = (
    "-std=c++17 -shared -fPIC -fopenmp -w -DNDEBUG -O3 -fno-math-errno -fno-signed-zeros "
    "-fno-trapping-math -fno-rounding-math -ffp-contract=fast -fassociative-math "
    + os.environ.get("VAMP_ARCH", "-march=native")
)


def root() -> Path | None:
    return Path(os.environ["VAMP_SOURCE"]) if "VAMP_SOURCE" in os.environ else None


def version(root: Path) -> str:
    return str(message_from_string((root / "PKG-INFO").read_text())["Version"])


def built(root: Path, source: Path) -> ctypes.CDLL:
    """Headers under the source's folder take the place of VAMP's."""
    own = b"".join(path.read_bytes() for path in [source, *sorted(source.parent.rglob("*.hh"))])
    library = root / f"{source.stem}-{hashlib.sha256(own + FLAGS.encode()).hexdigest()[:12]}.so"
    if not library.exists():
        draft = library.with_suffix(f".{os.getpid()}")
        includes = [f"-I{source.parent}", f"-I{root / 'src' / 'impl'}", "-I/usr/include/eigen3"]
        subprocess.run(["c++", *FLAGS.split(), *includes, source, "-o", draft], check=True)
        draft.replace(library)
    return ctypes.CDLL(str(library.resolve()))
