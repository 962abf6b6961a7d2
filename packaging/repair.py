"""Makes a wheel carry every library that it needs, with their licences.

auditwheel copies in what is linked. It cannot see what crocket opens at run time, so that goes in
first. pkg-config says where each library is.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

LINKED = "libxml-2.0", "libcjson"
# By pkg-config's name: the file, and the name that the callers of open_library try first.
OPENED = {
    "assimp": ("libassimp.so", "libcrocket-assimp.so"),
    "libpng": ("libpng16.so", "libcrocket-png.so"),
    "qhull_r": ("libqhull_r.so", "libcrocket-qhull.so"),
}


class Package(NamedTuple):
    name: str
    version: str
    licences: list[Path]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout.strip()


def folder_of(library: str) -> Path:
    return Path(run("pkg-config", "--variable=libdir", library)).resolve()


# ---- Licences ----


def conda_package(library: Path) -> Package | None:
    for path in library.parents[1].glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        if f"lib/{library.name}" in record["files"]:
            info = Path(record["extracted_package_dir"], "info")
            files = [file for file in info.glob("licenses/**/*") if file.is_file()]
            files += Path(__file__).parent.glob(f"{record['name']}-parts.txt")
            return Package(record["name"], f"{record['version']} of conda-forge", files)
    return None


def debian_package(library: Path) -> Package:
    name = run("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}").split(":")[0]
    notice = Path("/usr/share/doc", name, "copyright")
    cited = set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("utf-8")))
    version = run("dpkg-query", "--show", "--showformat=${Version}\n", name).split()[0]
    return Package(name, version, [notice, *filter(Path.exists, map(Path, sorted(cited)))])


def rpm_package(library: Path) -> Package:
    name, version = run("rpm", "-qf", "--queryformat=%{NAME} %{EVR}", library).split()
    files = map(Path, run("rpm", "-q", "--licensefiles", name).splitlines())
    return Package(name, version, list(filter(Path.is_file, files)))


def package_of(library: Path) -> Package:
    of_system = debian_package if shutil.which("dpkg-query") else rpm_package
    package = conda_package(library) or of_system(library)
    if not package.licences:
        raise SystemExit(f"the package {package.name} has no licence for {library}")
    return package


def grafted(root: Path, folders: list[Path]) -> Iterator[Path]:
    """The originals of auditwheel's copies, whose names have a hash."""
    for copy in root.glob("crocket.libs/*"):
        name = re.sub(r"-[0-9a-f]{8}\.", ".", copy.name)
        if not (found := [folder / name for folder in folders if (folder / name).exists()]):
            raise SystemExit(f"{name} is in none of the libraries' folders, so it has no licence")
        yield found[0]


def add_licences(root: Path, libraries: list[Path]) -> None:
    [licences] = root.glob("*.dist-info/licenses")
    lines = ["This wheel carries these libraries. The folders here have their licences.", ""]
    for library in sorted(libraries, key=lambda path: path.name):
        package = package_of(library)
        lines.append(f"{library.name}: {package.name} {package.version}")
        (licences / package.name).mkdir(exist_ok=True)
        for file in package.licences:
            shutil.copyfile(file, licences / package.name / file.name)
    (licences / "LIBRARIES.txt").write_text("\n".join(lines) + "\n")


# ---- The wheel ----


def unpack(wheel: Path, folder: Path) -> Path:
    run(sys.executable, "-m", "wheel", "unpack", "--dest", folder, wheel)
    return next(folder.iterdir())


def pack(root: Path) -> Path:
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", root.parent, root)
    return next(root.parent.glob("*.whl"))


def add_opened(root: Path) -> Iterator[Path]:
    for library, (file, name) in OPENED.items():
        original = (folder_of(library) / file).resolve(strict=True)
        copy = shutil.copyfile(original, root / "crocket" / "native" / name)
        run("patchelf", "--remove-rpath", "--set-soname", name, copy)
        yield original


def repair(wheel: Path, work: Path) -> Path:
    folders = list(dict.fromkeys(map(folder_of, (*OPENED, *LINKED))))
    os.environ["AUDITWHEEL_LD_LIBRARY_PATH"] = os.pathsep.join(map(str, folders))
    root = unpack(wheel, work / "plain")
    opened = list(add_opened(root))
    uncompressed = "--zip-compression-level=0", f"--wheel-dir={work}"
    run(sys.executable, "-m", "auditwheel", "repair", *uncompressed, pack(root))
    root = unpack(next(work.glob("*.whl")), work / "whole")
    add_licences(root, [*opened, *grafted(root, folders)])
    return pack(root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the repaired wheel goes")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.folder) as work:
        repaired = repair(arguments.wheel, Path(work))
        print(repaired.replace(arguments.folder / repaired.name))


if __name__ == "__main__":
    main()
