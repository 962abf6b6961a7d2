#!/usr/bin/env python3
"""Run the manual's commands, and fail where a page shows another output than they print.

Each page runs from top to bottom in a folder of its own, which looks like the repository's root.
A block opened by ```console holds commands after "$ ", each followed by its output. A command goes
on after a line that ends in \\ or |. A block opened by ```LANGUAGE file=NAME is saved as NAME.
Commands that need a GPU or a long time stand in ```shell-session blocks, which are not run.
"""

import argparse
import difflib
import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(?:console|\w+ file=(\S+))\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*[\\|]\n)*.*\n)", re.M)


def make_root(folder: Path, build: Path) -> None:
    """With a build/ of its own, so that what the commands write there is thrown away."""
    (folder / "build").mkdir()
    for path in [*build.glob("crocket*"), *build.glob("libcrocket*")]:
        (folder / "build" / path.name).symlink_to(path)
    for name in ("examples", "include", "robots"):
        (folder / name).symlink_to(ROOT / name)


def transcript(command: str, folder: Path) -> str:
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env={**os.environ, "CROCKET_CACHE_DIR": str(folder / "cache"), "CUDA_VISIBLE_DEVICES": ""},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise SystemExit(f"this command of the manual failed:\n$ {command}{done.stdout}")
    return f"$ {command}{done.stdout}"


def with_real_outputs(page: str, folder: Path) -> str:
    def run(block: re.Match[str]) -> str:
        name, text = block.groups()
        if name:
            (folder / name).write_text(text)
            return block[0]
        transcripts = (transcript(command, folder) for command in COMMAND.findall(text))
        return f"```console\n{''.join(transcripts)}```"

    return BLOCK.sub(run, page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--update", action="store_true", help="write the outputs into the pages")
    args = parser.parse_args()

    is_stale = False
    for page in args.pages:
        shown = page.read_text()
        with tempfile.TemporaryDirectory() as folder:
            make_root(Path(folder), args.build.resolve())
            real = with_real_outputs(shown, Path(folder))
        if real != shown:
            old, new = shown.splitlines(), real.splitlines()
            print(*difflib.unified_diff(old, new, str(page), "real", lineterm=""), sep="\n")
            is_stale = True
            if args.update:
                page.write_text(real)
    return 1 if is_stale and not args.update else 0


if __name__ == "__main__":
    raise SystemExit(main())
