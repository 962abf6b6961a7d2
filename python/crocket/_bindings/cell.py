"""A cell as plain numbers and texts, which pickle and need no file again."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from typing_extensions import Unpack

from crocket._bindings.library import decoded, encoded, ffi, lib
from crocket._bindings.srdf import path_and_text
from crocket._bindings.structs import new_options
from crocket._constants import constant, constants, refuse_tracked
from crocket._signatures import spelt_out
from crocket.cell import CellOptions, Mount, Pose, PoseLike, Tool

# The fields of a crocket_placement that are not zero.
Placement = tuple[tuple[str, tuple[float, ...]], ...]
Item = TypeVar("Item")


def fields_of_pose(pose: Pose, what: str) -> dict[str, tuple[float, ...]]:
    if pose.rpy is not None and pose.quaternion is not None:
        raise ValueError(f"{what} has both rpy and a quaternion")
    sizes = {"position": 3, "rpy": 3, "quaternion": 4}
    return {
        name: constants(values, size, f"the {name} of {what}")
        for name, size in sizes.items()
        if (values := getattr(pose, name)) is not None
    }


def _fields_of_array(pose: Any, what: str) -> dict[str, tuple[float, ...]]:
    refuse_tracked(pose, what)
    array = np.array(pose.tolist() if hasattr(pose, "tolist") else pose, np.float64)
    if array.shape == (4, 4):
        if not np.allclose(array[3], (0, 0, 0, 1), rtol=0, atol=1e-6):
            raise ValueError(f"the last row of {what} is not 0 0 0 1; is it transposed?")
        array = np.concatenate([array[:3, 3], array[:3, :3].T.ravel()])
    numbers = tuple(array.ravel().tolist())
    if array.shape == (3,):
        return {"position": numbers}
    if array.shape == (7,):
        return {"position": numbers[4:], "quaternion": numbers[:4]}
    if array.shape == (12,):
        return {"position": numbers[:3], "rotation": numbers[3:]}
    raise ValueError(
        f"{what} is a crocket.Pose, x y z, qw qx qy qz x y z, the 12 numbers of frame_poses "
        f"or a 4 x 4 matrix, not an array of shape {array.shape}"
    )


def _placement(pose: PoseLike | None, what: str) -> Placement:
    if pose is None:
        return ()
    fields = fields_of_pose(pose, what) if isinstance(pose, Pose) else _fields_of_array(pose, what)
    for name in ("quaternion", "rotation"):
        if name in fields and not any(fields[name]):
            raise ValueError(f"the {name} of {what} is zero")
    return tuple(fields.items())


@dataclass(frozen=True)
class _Part:
    path: str
    urdf: bytes
    on: str
    placement: Placement
    prefix: str
    srdf_path: str
    srdf: bytes | None

    @classmethod
    def read(cls, mount: Mount) -> "_Part":
        srdf = ("", None) if mount.srdf is None else path_and_text(mount.srdf)
        placement = _placement(mount.pose, "a mount's pose")
        return cls(*path_and_text(mount.urdf), mount.on, placement, mount.prefix, *srdf)

    def fields(self) -> dict[str, Any]:
        """Those of a crocket_mount."""
        return {
            "path": encoded(self.path) or None,
            "on": encoded(self.on),
            "placement": dict(self.placement),
            "prefix": encoded(self.prefix),
            "srdf_path": encoded(self.srdf_path) or None,
            "urdf": self.urdf,
            "srdf": self.srdf,
            "urdf_length": len(self.urdf),
            "srdf_length": len(self.srdf or b""),
        }


def _listed(given: Sequence[Item], kind: type[Item], keyword: str) -> Sequence[Item]:
    items: Sequence[Item] = [given] if isinstance(given, kind) else list(given)
    if not all(isinstance(item, kind) for item in items):
        raise TypeError(f"{keyword} is a list of crocket.{kind.__name__}, not {given!r}")
    return items


def _limits(options: CellOptions) -> Iterator[tuple[str, int, float]]:
    for joint, ends in (options.get("limits") or {}).items():
        if not hasattr(ends, "__len__") or len(ends) != 2:
            raise ValueError(f"the limits of {joint!r} are (lower, upper), not {ends!r}")
        for kind, end in zip((lib.CROCKET_LOWER_LIMIT, lib.CROCKET_UPPER_LIMIT), ends, strict=True):
            if end is not None:
                yield joint, kind, constant(end, "a limit")
    for joint, value in (options.get("velocity_limits") or {}).items():
        yield joint, lib.CROCKET_VELOCITY_LIMIT, constant(value, "a limit")
    for joint, value in (options.get("effort_limits") or {}).items():
        yield joint, lib.CROCKET_EFFORT_LIMIT, constant(value, "a limit")


@dataclass(frozen=True)
class Cell:
    base: Placement = ()
    parts: tuple[_Part, ...] = ()
    tools: tuple[tuple[str, str, Placement], ...] = ()
    limits: tuple[tuple[str, int, float], ...] = ()

    @classmethod
    def read(cls, options: CellOptions) -> "Cell":
        for keyword in options.keys() - CellOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {keyword!r}")
        tools = _listed(options.get("tools") or (), Tool, "tools")
        return cls(
            _placement(options.get("base"), "the base's pose"),
            tuple(map(_Part.read, _listed(options.get("mounts") or (), Mount, "mounts"))),
            tuple((tool.name, tool.on, _placement(tool.pose, "a tool's pose")) for tool in tools),
            tuple(_limits(options)),
        )

    def files(self) -> list[Path]:
        return [Path(path) for part in self.parts for path in (part.path, part.srdf_path) if path]

    def texts(self) -> list[bytes | None]:
        """What the model's hash may not tell apart, such as an SRDF or a damping."""
        return [text for part in self.parts for text in (part.urdf, part.srdf)]

    def fields(self) -> dict[str, Any]:
        """Its part of a crocket_robot_options."""
        return {
            "base": [dict(self.base)] if self.base else None,
            "mounts": [part.fields() for part in self.parts],
            "mount_count": len(self.parts),
            "tools": [
                {"name": encoded(name), "on": encoded(on), "placement": dict(placement)}
                for name, on, placement in self.tools
            ],
            "tool_count": len(self.tools),
            "limits": [
                {"joint": encoded(joint), "kind": kind, "value": value}
                for joint, kind, value in self.limits
            ],
            "limit_count": len(self.limits),
        }


@spelt_out
def cell_urdf(urdf: str | os.PathLike[str], **cell: Unpack[CellOptions]) -> str:
    """A robot with a base, mounts, tools and limits, as the text of one URDF.

    Args:
        urdf: A file, or its text. Its meshes get absolute paths.
    """
    path, text = path_and_text(urdf)
    options = new_options("crocket_robot_options", **Cell.read(cell).fields())
    written = ffi.new("char **")
    lib.crocket_cell_urdf(encoded(path) or ffi.NULL, text, len(text), options, written)
    return decoded(ffi.gc(written[0], lib.crocket_free))
