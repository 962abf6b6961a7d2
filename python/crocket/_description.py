"""A robot apart from its algorithms: loading it, describing it and calling its kernels."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, Unpack

from crocket._bindings.library import decoded, decoded_or_none, lib, listed
from crocket._bindings.model import Model, ModelOptions, model_of
from crocket._bindings.settings import unknown_keyword
from crocket._bindings.srdf import Srdf, read_srdf
from crocket._dispatch.resolver import Resolver
from crocket._dispatch.shortcuts import Shortcuts
from crocket._frameworks import choice
from crocket._signatures import spelt_out
from crocket._tracing import calls
from crocket._tracing.tape import current_tape
from crocket.cell import RobotOptions
from crocket.errors import BadInputError, UnsupportedError
from crocket.kernel import Kernel, public_kernel
from crocket.mechanism import Mechanism


def _about_origin(inertias: NDArray[np.float64]) -> NDArray[np.float64]:
    """By the parallel axis theorem, I gains m (c . c - c c')."""
    mass, center, six = np.split(inertias, [1, 4], axis=-1)
    i, j = np.triu_indices(3)
    shift = (center**2).sum(-1, keepdims=True) * (i == j) - center[..., i] * center[..., j]
    return np.concatenate([mass, mass * center, six + mass * shift], axis=-1)


@spelt_out
class Description:
    name: str
    """As in its file."""
    n_q: int
    """The width of a configuration."""
    n_v: int
    """The width of a velocity, an acceleration or an effort."""
    mass: float
    """Of all links."""
    joint_names: tuple[str, ...]
    """A name for each coordinate, not counting a floating base."""
    link_names: tuple[str, ...]
    """In the order of `frame_poses`."""
    lower: NDArray[np.float64]
    """(n_q,): the least positions. Every limit is infinite where the file has none."""
    upper: NDArray[np.float64]
    """(n_q,): the greatest positions."""
    velocity_limits: NDArray[np.float64]
    """(n_v,): the greatest speeds."""
    effort_limits: NDArray[np.float64]
    """(n_v,): the greatest efforts."""
    neutral: NDArray[np.float64]
    """The configuration nearest to zero within the limits, with unit quaternions."""
    sphere_radii: NDArray[np.float64]
    """In the order of `sphere_centers`."""
    collider_links: tuple[str, ...]
    """The link of each <collision> element, as the closest pairs number them."""

    def __init__(self, urdf: str | os.PathLike[str], **options: Unpack[RobotOptions]) -> None:
        """Reads a URDF or an MJCF file.

        Args:
            urdf: The file's path.
        """
        if isinstance(urdf, str) and urdf.lstrip().startswith("<"):
            raise ValueError("Robot takes the path of a file; Robot.from_xml takes its text")
        self._load(Path(urdf), options)

    @classmethod
    def from_xml(cls, urdf: str | bytes, **options: Unpack[RobotOptions]) -> Self:
        """Reads URDF or MJCF from text, such as ROS's robot_description.

        Args:
            urdf: The text. Its includes and meshes are looked for from the current folder.
        """
        robot = cls.__new__(cls)
        robot._load(urdf.encode() if isinstance(urdf, str) else urdf, options)
        return robot

    @cached_property
    def mechanism(self) -> Mechanism:
        """The sizes, names, keyframes and constants that go with `simulate`."""
        return Mechanism(self._model)

    def kernel(self, algorithm: str, **options: Any) -> Kernel:
        """Any algorithm, with the options of the commands: also several fused, as in "rnea+crba",
        an explicit derivative, or one from a plugin. Its inputs are given when it is called."""
        return public_kernel(self._resolver.kernel(algorithm, options))

    def origins(self, joint: str | Sequence[str]) -> NDArray[np.float64]:
        """A joint's origin (7,) in its parent link, or (joints, 7) of several: qw qx qy qz x y z,
        as the input `origins` takes them.

        Args:
            joint: A joint, which may be fixed; or a link, for the joint that carries it. The root
                link gives its pose in the world.
        """
        return self._by_link("origin", joint, ("joint_name", "name"), lib.CROCKET_FRAMES)

    def inertias(
        self,
        link: str | Sequence[str],
        *,
        inertia_format: Literal["centered", "linear"] = "centered",
    ) -> NDArray[np.float64]:
        """A link's inertia (10,), or (links, 10) of several: mass, centre, and ixx ixy ixz iyy iyz
        izz, as the input `inertias` takes them.

        Args:
            link: A link, or a joint for its child link.
            inertia_format: With "linear", they are the parameters of `rnea_regressor`: mass, mass
                times centre, and the six about the link's origin.
        """
        if inertia_format not in ("centered", "linear"):
            raise ValueError(f'inertia_format is "centered" or "linear", not {inertia_format!r}')
        aspects = lib.CROCKET_INERTIAS | lib.CROCKET_FRAMES
        rows = self._by_link("inertia", link, ("name", "joint_name"), aspects)
        return _about_origin(rows) if inertia_format == "linear" else rows

    def _by_link(
        self, field: str, names: str | Sequence[str], keys: Sequence[str], aspects: int
    ) -> NDArray[np.float64]:
        """A field of crocket_link_info. A name is looked for under each of `keys` in turn."""
        links = list(listed(lib.crocket_robot_link, self._model.handle))
        known = {decoded_or_none(getattr(x, key)): x for key in reversed(keys) for x in links}
        listed_names = [names] if isinstance(names, str) else list(names)
        for name in listed_names:
            if name is None or name not in known:
                raise BadInputError(f"the robot has no link or joint {name!r}")
        rows = np.array([list(getattr(known[name], field)) for name in listed_names], np.float64)
        if np.isnan(rows).any():
            raise UnsupportedError(decoded(lib.crocket_robot_defect(self._model.handle, aspects)))
        rows = rows.reshape(-1, len(getattr(links[0], field)))
        return rows[0] if isinstance(names, str) else rows

    def __repr__(self) -> str:
        return f"<crocket.Robot {self.name!r}, n_q={self.n_q}, n_v={self.n_v}>"

    def __getstate__(self) -> tuple[Model, Srdf | None]:
        return self._model, self._srdf

    def __setstate__(self, state: tuple[Model, Srdf | None]) -> None:
        self._adopt(*state)

    def _load(self, urdf: Path | bytes, options: RobotOptions) -> None:
        for keyword in options.keys() - RobotOptions.__annotations__.keys():
            raise unknown_keyword("Robot", keyword, RobotOptions.__annotations__)
        srdf, floats = options.pop("srdf", None), options.pop("floating_base", False)
        order, lock = options.pop("joint_order", None), options.pop("lock", None)
        gravity = options.pop("gravity", None)
        self._adopt(model_of(urdf, ModelOptions(floats, order, lock, gravity, options)), srdf)

    def _adopt(self, model: Model, srdf: str | os.PathLike[str] | Srdf | None) -> None:
        self._model = model
        self._srdf = None if srdf is None else read_srdf(srdf)
        self._srdf_file = os.path.abspath(self._srdf.path) if self._srdf else None
        self._resolver = Resolver(model, self._srdf)
        self._key = self._resolver.key
        self._shortcuts: defaultdict[str, Shortcuts] = defaultdict(
            partial(Shortcuts, choice.choose)
        )
        info = model.info
        self.name, self.n_q, self.n_v, self.mass = decoded(info.name), info.n_q, info.n_v, info.mass
        links = listed(lib.crocket_robot_link, model.handle)
        self.link_names = tuple(decoded(link.name) for link in links)
        colliders = list(listed(lib.crocket_robot_collider, model.handle))
        self.collider_links = tuple(self.link_names[collider.link] for collider in colliders)
        spheres = [collider for collider in colliders if collider.geometry == lib.CROCKET_SPHERE]
        self.sphere_radii = _fixed([sphere.radius for sphere in spheres])
        self._describe_coordinates(model.coordinates())

    def _describe_coordinates(self, joints: list[Any]) -> None:
        lower, upper, neutral = [-np.inf] * self.n_q, [np.inf] * self.n_q, [0.0] * self.n_q
        for joint in joints:
            if joint.freedom >= 0:
                neutral[joint.q_index + 6 - joint.first_freedom] = 1
            else:
                lower[joint.q_index], upper[joint.q_index] = joint.lower, joint.upper
        self.lower, self.upper = _fixed(lower), _fixed(upper)
        self.neutral = _fixed(np.clip(neutral, lower, upper))
        self.velocity_limits = _fixed([joint.velocity for joint in joints])
        self.effort_limits = _fixed([joint.effort for joint in joints])
        named = joints[6:] if self._model.options.floating_base else joints
        self.joint_names = tuple(decoded(joint.name) for joint in named)

    def _call(self, algorithm: str, inputs: tuple[Any, ...], keywords: Any) -> Any:
        if choice.is_compiling():
            from crocket._frameworks.torch_compile import call_method

            return call_method(self._key, algorithm, inputs, keywords)
        if current_tape.get() and calls.is_recorded(inputs, keywords):
            return calls.call_method(self._resolver, algorithm, inputs, keywords)
        shortcuts = self._shortcuts[algorithm]
        for shortcut in shortcuts.newest_first:
            if (result := shortcut(inputs, keywords)) is not None:
                return result
        kernel, named = self._resolver.for_call(algorithm, inputs, keywords)
        result = choice.run(kernel, inputs, named)
        shortcuts.note_miss(kernel, inputs, keywords, named)
        return result


def _fixed(values: Any) -> NDArray[np.float64]:
    array = np.array(values, np.float64)
    array.flags.writeable = False
    return array
