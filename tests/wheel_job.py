"""What an installed package must do, in a folder with copies of README.md, robots/ and examples/.
With --carried, every library that this takes must be the wheel's own."""

import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import crocket

CARRIED = "assimp", "cjson", "png", "qhull", "xml2"

WEDGE_ON_A_HILL = """
<mujoco>
  <asset><mesh file="wedge.obj"/><hfield name="hill" file="hill.png" size="1 1 0.1 0.1"/></asset>
  <worldbody>
    <geom type="hfield" hfield="hill"/>
    <body pos="0 0 0.11"><freejoint/><geom type="mesh" mesh="wedge"/></body>
  </worldbody>
</mujoco>"""


def run_the_readme() -> None:
    blocks = re.findall(r"^```python\n(.*?)^```", Path("README.md").read_text("utf-8"), re.M | re.S)
    Path("readme.py").write_text("".join(blocks), "utf-8")
    printed = subprocess.check_output([sys.executable, "readme.py"], text=True)
    assert printed.startswith("solved\n") and "(4096, 19) False" in printed, printed


def write_a_header() -> None:
    subprocess.run([Path(sys.executable).with_name("crocket-gen"), "robots/ur5.urdf"], check=True)
    assert crocket.generate(crocket.Robot("robots/ur5.urdf")) == Path("ur5.cuh").read_text()


def grey_png(rows: list[bytes]) -> bytes:
    header = b"IHDR" + struct.pack(">IIB4x", len(rows[0]), len(rows), 8)
    chunks = header, b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)), b"IEND"
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def use_meshes_and_pictures() -> None:
    corners = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\n"
    Path("wedge.obj").write_text(corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    Path("hill.png").write_bytes(grey_png([b"\0\0\0\0", *[b"\0\xff\xff\0"] * 2, b"\0\0\0\0"]))
    Path("wedge.xml").write_text(WEDGE_ON_A_HILL)
    assert len(crocket.cover_mesh(crocket.Mesh("wedge.obj"), 4).spheres) == 4
    robot = crocket.Robot("wedge.xml")
    after = robot.simulate(robot.mechanism.reference.qpos, 0, steps=200)
    assert after.status == 0 and abs(after.qpos_next[2] - 0.1) < 0.005, after


def check_what_is_carried() -> None:
    packages = Path(crocket.__file__).resolve().parents[1]
    mapped = set(re.findall(r"/.*\.so\b.*", Path("/proc/self/maps").read_text()))
    [licences] = packages.glob("crocket-*.dist-info/licenses")
    listed = (licences / "LIBRARIES.txt").read_text()
    for name in CARRIED:
        paths = [Path(path) for path in mapped if name in Path(path).name]
        assert paths and all(path.is_relative_to(packages) for path in paths), (name, paths)
        assert name in listed and any(licences.glob(f"*{name}*/*")), f"{name} has no licence"
    assert (packages / "crocket" / "robot.pyi").exists()


run_the_readme()
write_a_header()
use_meshes_and_pictures()
if "--carried" in sys.argv:
    check_what_is_carried()
