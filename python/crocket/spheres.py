"""Enclosing a robot's collision shapes, or a mesh that it holds, in spheres."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import index as as_integer
from pathlib import Path
from typing import Any, NamedTuple

from typing_extensions import Unpack

from crocket._bindings.assets import Cover
from crocket._bindings.library import (
    decoded,
    decoded_or_none,
    encoded,
    ffi,
    is_interrupted,
    lib,
    listed,
)
from crocket._bindings.structs import new_options
from crocket._dispatch.held import MOST_SPHERES, placed_cover, pose_of
from crocket._files import is_same_file, write_atomically
from crocket._signatures import spelt_out
from crocket.assets import Mesh
from crocket.cell import RobotOptions
from crocket.errors import BadInputError, BadUsageError
from crocket.robot import Robot

StrPath = str | os.PathLike[str]

_MARK = b"Written by crocket spheres"


class FittedLink(NamedTuple):
    """What a fit did to one link."""

    fitted: int
    """The number of new spheres."""
    kept: int
    """The number of spheres that the link already had."""
    bulge: float
    """No sphere reaches further than this outside the link's shapes, in metres."""


@spelt_out
@dataclass(frozen=True)
class SphereFit:
    """What `fit_spheres` gives."""

    urdf: str = field(repr=False)
    """The text of the URDF or MJCF, with spheres in place of its other collision shapes."""
    srdf: str = field(repr=False)
    """The text of an SRDF with the pairs of links that need no check."""
    html: str | None = field(repr=False)
    """The text of a page that shows the fit, if one was asked for."""
    sphere_count: int
    """Of the whole robot."""
    poses_kept: float
    """The share of random free poses that the spheres call free, or NaN if none was free."""
    links: dict[str, FittedLink] = field(repr=False)
    """By the link's name."""
    inputs: tuple[Path, ...] = field(repr=False)
    """The URDF and the files of its meshes."""

    def robot(self, **options: Unpack[RobotOptions]) -> Robot:
        """The robot with these spheres.

        Args:
            srdf: Another SRDF, as a file or its text. If it is left out, the robot has the fit's.
        """
        options.setdefault("srdf", self.srdf)
        return Robot.from_xml(self.urdf, **options)

    def save(self, urdf: StrPath, srdf: StrPath | None = None) -> None:
        """Writes each file atomically. It replaces no input, and no SRDF that it did not write."""
        outputs = {Path(urdf).resolve(): self.urdf}
        if srdf is not None:
            outputs[Path(srdf).resolve()] = self.srdf
            if len(outputs) == 1:
                raise BadUsageError("urdf and srdf name the same file")
        for output in outputs:
            if any(is_same_file(output, source) for source in self.inputs):
                raise BadUsageError(f"{output} is an input of this fit, and would be lost")
        if srdf is not None and _is_foreign(Path(srdf)):
            raise BadInputError(f"{os.fspath(srdf)}: crocket did not write this file, so it stays")
        for output, text in outputs.items():
            write_atomically(output, text.encode())


def _is_foreign(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1024)
    return bool(start) and _MARK not in start


def _positive(name: str, value: float | None) -> Any:
    """The library takes 0 for its default."""
    if value is not None and not value > 0:
        raise BadUsageError(f"{name} must be positive, not {value}")
    return value or 0


def fit_spheres(
    urdf: StrPath,
    *,
    keep: float | None = None,
    max_bulge: float | None = None,
    link_bulge: Mapping[str, float] | None = None,
    max_spheres: int | None = None,
    package_paths: StrPath | Iterable[StrPath] = (),
    html: bool = False,
) -> SphereFit:
    """Encloses the collision shapes of a URDF or MJCF file in spheres, as `crocket spheres` does.

        robot = crocket.fit_spheres("ur5.urdf").robot()

    Args:
        keep: the share of the truly free poses that should stay free; by default 0.99.
        max_bulge: how far a sphere may reach outside its link, in metres; usually 0.015.
        link_bulge: other limits for some links.
        max_spheres: a budget for the whole robot. The bulge grows to meet it.
        package_paths: where to look first for package:// meshes.
        html: also make a page that shows the shapes and their spheres.
    """
    if isinstance(package_paths, str | os.PathLike):
        package_paths = [package_paths]
    folders = [encoded(folder) for folder in package_paths]
    bulges = [
        {"link": encoded(link), "max_bulge": bulge} for link, bulge in (link_bulge or {}).items()
    ]
    options = new_options(
        "crocket_spheres_options",
        max_spheres=_positive("max_spheres", max_spheres),
        max_bulge=_positive("max_bulge", max_bulge),
        link_bulges=bulges,
        link_bulge_count=len(bulges),
        package_paths=folders,
        package_path_count=len(folders),
        html=bool(html),
        keep=_positive("keep", keep),
        srdf=True,
        is_interrupted=is_interrupted,
    )
    made = ffi.new("crocket_spheres **")
    try:
        lib.crocket_spheres_fit(encoded(urdf), options, made)
        return _result_of(made[0], Path(urdf))
    finally:
        lib.crocket_spheres_destroy(made[0])


def _result_of(handle: Any, source: Path) -> SphereFit:
    info = lib.crocket_spheres_describe(handle)
    links = {
        decoded(link.name): FittedLink(link.fitted, link.kept, link.bulge)
        for link in listed(lib.crocket_spheres_link, handle)
    }
    meshes = (
        Path(os.fsdecode(ffi.string(path))) for path in listed(lib.crocket_spheres_input, handle)
    )
    return SphereFit(
        decoded(info.urdf),
        decoded(info.srdf),
        decoded_or_none(info.html),
        info.sphere_count,
        info.poses_kept,
        links,
        tuple(dict.fromkeys(path.resolve() for path in (source, *meshes))),
    )


def cover_mesh(mesh: Mesh, max_spheres: int = MOST_SPHERES) -> Cover:
    """Encloses the whole solid of a mesh, at its pose, as `held=mesh` and `crocket cover` do.

        robot.collision_check(q, attach="tool0", attached=crocket.cover_mesh(mug, 16).spheres)

    It is computed once for each mesh and `max_spheres`, whatever the pose.
    """
    if not isinstance(mesh, Mesh):
        raise TypeError(f"only a Mesh can be covered, not {mesh!r}")
    most = lib.CROCKET_MAX_COVER_SPHERES
    if not 1 <= as_integer(max_spheres) <= most:
        raise BadUsageError(f"a cover has from 1 to {most} spheres, not {max_spheres}")
    return placed_cover(mesh._asset, as_integer(max_spheres), pose_of(mesh))
