"""Enclosing a robot's collision shapes in spheres."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from ctypes import (
    POINTER,
    Structure,
    byref,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_void_p,
    sizeof,
)
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from crocket import _structs as c
from crocket._library import check, decoded, encoded, hold_warning, is_interrupted, lib, listed
from crocket.errors import BadInputError, BadUsageError
from crocket.header import _write_atomically
from crocket.robot import Robot

StrPath = str | os.PathLike[str]

_MARK = b"Written by crocket spheres"


class _LinkBulge(Structure):
    _fields_ = (("link", c_char_p), ("max_bulge", c_double))


class _SpheresOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("max_spheres", c_size_t),
        ("max_bulge", c_double),
        ("link_bulges", POINTER(_LinkBulge)),
        ("link_bulge_count", c_size_t),
        ("coverage", c_double),
        ("package_paths", POINTER(c_char_p)),
        ("package_path_count", c_size_t),
        ("html", c_bool),
        ("warn", c.WarningHandler),
        ("warn_context", c_void_p),
        ("keep", c_double),
        ("srdf", c_bool),
        ("is_interrupted", c_void_p),
    )


class _SpheresInfo(Structure):
    _fields_ = (
        ("urdf", c_char_p),
        ("html", c_char_p),
        ("link_count", c_int),
        ("sphere_count", c_int),
        ("srdf", c_char_p),
        ("poses_kept", c_double),
    )


class _SpheresLinkInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("fitted", c_int),
        ("kept", c_int),
        ("area", c_double),
        ("uncovered", c_double),
        ("gap", c_double),
        ("bulge", c_double),
    )


lib.crocket_spheres_fit.errcheck = check  # type: ignore[assignment]
lib.crocket_spheres_describe.restype = POINTER(_SpheresInfo)
lib.crocket_spheres_link.restype = POINTER(_SpheresLinkInfo)
lib.crocket_spheres_input.restype = c_char_p


class FittedLink(NamedTuple):
    fitted: int
    """The number of new spheres."""
    kept: int
    """The number of spheres that the link already had."""
    bulge: float
    """No sphere reaches further than this outside the link's shapes, in metres."""


@dataclass(frozen=True)
class SphereFit:
    """What `fit_spheres` gives."""

    urdf: str = field(repr=False)
    """The text of the URDF, with spheres in place of its other collision shapes."""
    srdf: str = field(repr=False)
    """The text of an SRDF with the pairs of links that need no check."""
    html: str | None = field(repr=False)
    """The text of a page that shows the fit, if one was asked for."""
    sphere_count: int
    poses_kept: float
    """The share of random free poses that the spheres call free, or NaN if none was free."""
    links: dict[str, FittedLink] = field(repr=False)
    inputs: tuple[Path, ...] = field(repr=False)
    """The URDF and the files of its meshes."""

    def robot(self, **options: Any) -> Robot:
        """The robot with these spheres and this SRDF. The options are those of `Robot`."""
        return Robot.from_xml(self.urdf, **{"srdf": self.srdf, **options})

    def save(self, urdf: StrPath, srdf: StrPath | None = None) -> None:
        """Writes each file atomically. It replaces no input, and no SRDF that it did not write."""
        outputs = {Path(urdf).resolve(): self.urdf}
        if srdf is not None:
            outputs[Path(srdf).resolve()] = self.srdf
            if len(outputs) == 1:
                raise BadUsageError("urdf and srdf name the same file")
        for output in outputs:
            if any(_is_same_file(output, source) for source in self.inputs):
                raise BadUsageError(f"{output} is an input of this fit, and would be lost")
        if srdf is not None and _is_foreign(Path(srdf)):
            raise BadInputError(f"{os.fspath(srdf)}: crocket did not write this file, so it stays")
        for output, text in outputs.items():
            _write_atomically(output, text.encode())


def _is_same_file(path: Path, other: Path) -> bool:
    with suppress(OSError):  # either does not exist
        return path.samefile(other)
    return False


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
    """Encloses the collision shapes of a URDF file in spheres, as `crocket spheres` does.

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
    bulges = [_LinkBulge(encoded(link), bulge) for link, bulge in (link_bulge or {}).items()]
    options = _SpheresOptions(
        sizeof(_SpheresOptions),
        max_spheres=_positive("max_spheres", max_spheres),
        max_bulge=_positive("max_bulge", max_bulge),
        link_bulges=(_LinkBulge * len(bulges))(*bulges),
        link_bulge_count=len(bulges),
        package_paths=(c_char_p * len(folders))(*folders),
        package_path_count=len(folders),
        html=html,
        warn=hold_warning,
        keep=_positive("keep", keep),
        srdf=True,
        is_interrupted=is_interrupted,
    )
    handle = c_void_p()
    try:
        lib.crocket_spheres_fit(encoded(urdf), byref(options), byref(handle))
        return _result_of(handle, Path(urdf))
    finally:
        lib.crocket_spheres_destroy(handle)


def _result_of(handle: c_void_p, source: Path) -> SphereFit:
    info = lib.crocket_spheres_describe(handle).contents
    links = {
        decoded(link.name): FittedLink(link.fitted, link.kept, link.bulge)
        for link in listed(lib.crocket_spheres_link, handle)
    }
    meshes = (Path(os.fsdecode(path)) for path in listed(lib.crocket_spheres_input, handle))
    return SphereFit(
        decoded(info.urdf),
        decoded(info.srdf),
        decoded(info.html) if info.html else None,
        info.sphere_count,
        info.poses_kept,
        links,
        tuple(dict.fromkeys(path.resolve() for path in (source, *meshes))),
    )
