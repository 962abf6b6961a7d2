"""The entry points of the two commands, which hand over to the programs."""

import os
import signal
import sys

from crocket._bindings.library import NATIVE


def _become(program: str) -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(NATIVE / program, [program, *sys.argv[1:]])


def crocket() -> None:
    os.environ["CROCKET_PYTHON"] = sys.executable  # to which `crocket view` hands back
    _become("crocket")


def crocket_gen() -> None:
    _become("crocket-gen")
