"""Writes the module in which cffi finds every type, constant and function of the C headers."""

import argparse
import os
import re
import shlex
import subprocess
from pathlib import Path

from cffi import FFI


def preprocessed(headers: list[str]) -> str:
    """Their own text, without that of the system's headers, whose types cffi knows."""
    includes = "".join(f'#include "{header}"\n' for header in headers)
    compiler = shlex.split(os.environ.get("CC", "cc"))
    command = [*compiler, "-E", "-std=c11", "-Iinclude", "-x", "c", "-"]
    text = subprocess.run(command, input=includes, text=True, stdout=subprocess.PIPE, check=True)
    lines, is_ours = [], False
    for line in text.stdout.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            is_ours = not Path(marker[1]).is_absolute()
        elif is_ours and not line.startswith("#pragma"):
            lines.append(line)
    return "\n".join(lines)


def declarations(text: str) -> str:
    """cffi reads neither attributes nor inline functions, which the library does not export."""
    text = re.sub(r"^static inline .*?^}", "", text, flags=re.DOTALL | re.MULTILINE)
    return re.sub(r"__attribute__\(\(.*\)\)|__extension__", "", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", nargs="+")
    parser.add_argument("-o", "--output", required=True)
    args = parser.parse_args()
    ffi = FFI()
    ffi.cdef(declarations(preprocessed(args.headers)))
    ffi.set_source("declarations", None)
    ffi.emit_python_code(args.output)


if __name__ == "__main__":
    main()
