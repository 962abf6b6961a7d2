"""Depth images and clouds, turned into the distances of a Grid."""

import sys
from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from crocket._bindings.library import lib
from crocket._bindings.mapper import MapperOptions, mapper_for
from crocket._bindings.ports import ATTACHED, HELD
from crocket._constants import constant, constants, holds_tracked
from crocket._dispatch.arrays import PRECISIONS, AddressableArrays
from crocket._dispatch.held import with_held_as_rows
from crocket._dispatch.mapping import Operands, update_grid
from crocket._dispatch.scene_tables import lock
from crocket._frameworks import choice, numpy
from crocket.assets import Grid
from crocket.errors import UnsupportedError
from crocket.results import Array, Values, Vector
from crocket.robot import Robot
from crocket.scene import Scene

HELD_WIDTH = 11

# Of the row that starts a grid.
_SHAPE = slice(7, 10)


@dataclass(frozen=True, eq=False)
class DepthImage:
    """From a pinhole camera that looks along its z axis, with x to the right and y down.

    A pixel that is 0, negative, NaN, infinite or outside the limits is no obstacle.
    """

    depth: Array
    """(height, width): each pixel's z."""
    intrinsics: Vector
    """fx, fy, cx and cy, in pixels."""
    pose: Values | None
    """Of the camera in the world: qw qx qy qz x y z (7,), a pose (12,) as `frame_poses` gives it,
    or a matrix (4, 4)."""
    _: KW_ONLY
    unit: float | None = None
    """Metres for a depth of 1. An image of floats is in metres by default."""
    min_depth: float = 0.0
    """In metres."""
    max_depth: float = np.inf
    """In metres."""

    def _numbers(self) -> dict[str, Any]:
        lens = constants(self.intrinsics, 4, "a camera's intrinsics (fx, fy, cx, cy)")
        return {
            **dict(zip(("fx", "fy", "cx", "cy"), lens, strict=True)),
            "unit": None if self.unit is None else _positive(self.unit, "an image's unit"),
            "min_depth": constant(self.min_depth, "an image's min_depth"),
            "max_depth": _positive(self.max_depth, "an image's max_depth"),
        }


@dataclass(frozen=True, eq=False)
class Scan:
    """A cloud for a Mapper, as from a lidar. It hides nothing behind its points."""

    points: Array
    """(..., 3), in metres. A row that is not finite is skipped."""
    pose: Values | None = None
    """Of the points' frame in the world, as for a DepthImage. By default it is the world's."""


class Mapper:
    """Fills a Grid of a Scene with the distances to what cameras see.

    Points within `padding` of the robot's spheres are taken out. Greater distances than `range` are
    cut to it. Space behind what a camera saw is occupied, unless `hidden="free"`. Give `grid` if
    the Scene has several, and `scene_index` if it is a stack.
    """

    def __init__(
        self,
        scene: Scene,
        robot: Robot | None = None,
        *,
        grid: Grid | None = None,
        scene_index: int | None = None,
        padding: float = 0.02,
        range: float = 0.4,
        hidden: Literal["occupied", "free"] = "occupied",
        skip_shapes: bool = False,
    ) -> None:
        if hidden not in ("occupied", "free"):
            raise ValueError(f'hidden is "occupied" or "free", not {hidden!r}')
        scene._check_index(scene_index)
        self._scene, self._index = scene, scene._position(scene_index or 0)
        self._grid = _chosen_grid(scene, self._index, grid)._asset
        self._options = MapperOptions(
            None if robot is None else robot._model,
            bool(skip_shapes),
            constant(padding, "padding"),
            _positive(range, "range"),
            hidden == "free",
        )
        self._copies: dict[Hashable, Any] = {}
        mapper_for(self._options)

    def update(
        self,
        *views: DepthImage | Scan,
        q: Values | None = None,
        attach: str | Sequence[str] | None = None,
        held: Any = None,
        precision: Literal["float32", "float64"] | None = None,
    ) -> None:
        """Replaces the grid's contents with what the views show. The robot was at q (n_q,) then,
        and had `held` on the frame `attach`, as in `collision_check`.

        With PyTorch or CuPy arrays on a GPU it is queued on the current stream, and can be captured
        in a graph after one ordinary call. The grid then lives in the table of that device and of
        q's precision; without q, of `precision`, which is float32 by default.
        """
        if "torch._dynamo" in sys.modules:  # it also traces the callees of a frame that it skips
            from crocket._frameworks.torch_eager import call_uncompiled

            call_uncompiled(self._update, views, q, attach, held, precision)
        else:
            self._update(views, q, attach, held, precision)

    def _update(
        self, views: Sequence[DepthImage | Scan], q: Any, attach: Any, held: Any, precision: Any
    ) -> None:
        if not views or not all(isinstance(view, DepthImage | Scan) for view in views):
            raise TypeError("update takes one or more of crocket.DepthImage and crocket.Scan")
        if (q is None) != ((model := self._options.model) is None):
            raise TypeError("update takes q if the Mapper has a robot, and only then")
        samples = [view.depth if isinstance(view, DepthImage) else view.points for view in views]
        _refuse_tracing([*samples, q, held, *(view.pose for view in views)])
        operands = Operands(*_place_of(samples, q, precision), self._copies)
        fields = _view_fields(operands, views)
        if model is not None:
            fields["q"] = operands.pointer(operands.reals(q, "q", [(model.info.n_q,)]))
        frames, rows = _held_rows(attach, held)
        if frames:
            shaped = operands.reals(rows, HELD, [(len(frames), HELD_WIDTH)])
            fields[HELD] = operands.pointer(shaped)
        mapper = mapper_for(self._options._replace(held_frames=frames))
        update_grid(mapper, self._scene, self._index, self._grid, operands, fields)
        self._copies = operands.copies

    def distances(self) -> NDArray[np.float32]:
        """A copy of the grid's values, indexed by x, y and z. They are a voxel apart, and centred
        on the Grid's position. It waits for a GPU that fills them."""
        with lock:
            rows = self._scene._store.grid_rows(self._grid)
        shape = [int(count) for count in rows[0, _SHAPE]]
        return rows[1:].ravel()[: np.prod(shape)].reshape(shape[::-1]).T


def _positive(value: Any, what: str) -> float:
    """The library takes 0 for its default."""
    if not (number := constant(value, what)) > 0:
        raise ValueError(f"{what} must be positive, not {number}")
    return number


def _chosen_grid(scene: Scene, index: int, grid: Grid | None) -> Grid:
    grids = {each._asset: each for each in scene.obstacles(index) if isinstance(each, Grid)}
    if grid is None and len(grids) == 1:
        return grids.popitem()[1]
    if grid is None:
        advice = "choose one with `grid`" if grids else "add a crocket.Grid to it"
        raise ValueError(f"the Scene has {len(grids)} grids; {advice}")
    if not isinstance(grid, Grid) or grid._asset not in grids:
        raise ValueError(f"{grid!r} is not a Grid of this Scene")
    return grid


def _refuse_tracing(values: Sequence[Any]) -> None:
    if holds_tracked(values):
        raise UnsupportedError(
            "Mapper.update changes the Scene, so it has no derivative and JAX cannot trace it; "
            "detach its inputs, and call it outside jit. Compiled checks follow the update"
        )


def _place_of(samples: Sequence[Any], q: Any, precision: str | None) -> tuple[Any, Any]:
    """The arrays that the update runs on, and an empty one of its precision and device."""
    if precision not in (None, *PRECISIONS):
        raise ValueError(f'precision is "float32" or "float64", not {precision!r}')
    for value in (*samples, q):
        arrays = choice.choose([value])[0]
        if isinstance(arrays, AddressableArrays) and arrays.is_on_device(value):
            own = arrays.dtype(q) if arrays.owns(q) else None
            dtype = precision or (own if own in PRECISIONS else "float32")
            return arrays, arrays.allocate(
                [arrays.blueprint((0,), False, dtype)], arrays.ordinal(value)
            )[0]
    own = str(getattr(q, "dtype", "")).removeprefix("torch.")
    return numpy.framework, np.empty(0, precision or (own if own in PRECISIONS else "float32"))


def _view_fields(operands: Operands, views: Sequence[DepthImage | Scan]) -> dict[str, Any]:
    images = [
        operands.image(view.depth, view.pose, view._numbers())
        for view in views
        if isinstance(view, DepthImage)
    ]
    clouds = [operands.cloud(view.points, view.pose) for view in views if isinstance(view, Scan)]
    counts = {"image_count": len(images), "cloud_count": len(clouds)}
    return {"images": images, "clouds": clouds, **counts}


def _held_rows(attach: str | Sequence[str] | None, held: Any) -> tuple[tuple[str, ...], Any]:
    """The frame of each row, and the rows. A mesh's spheres become shapes."""
    if (attach is None) != (held is None):
        raise TypeError("update takes both `attach` and `held`, or neither")
    if attach is None:
        return (), None
    names = [attach] if isinstance(attach, str) else list(attach)
    axes = () if isinstance(attach, str) else (len(names),)
    inputs = with_held_as_rows("attach", {"attach": attach, HELD: held})
    rows = inputs[HELD]
    if ATTACHED in inputs:
        balls = np.array(inputs[ATTACHED])
        spheres = np.zeros((*balls.shape[:-1], HELD_WIDTH))
        spheres[...] = lib.CROCKET_SPHERE, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0
        spheres[..., 1], spheres[..., 4:7] = balls[..., 3], balls[..., :3]
        rows = spheres if rows is None else np.concatenate([rows, spheres], axis=-2)
    rows = rows if hasattr(rows, "shape") else np.asarray(rows, float)
    if len(shape := tuple(rows.shape)) < 2 or shape != (*axes, shape[-2], HELD_WIDTH):
        wanted = ", ".join(map(str, (*axes, "shapes", HELD_WIDTH)))
        raise ValueError(f"{HELD} has the shape {shape}, not ({wanted})")
    return tuple(name for name in names for _ in range(shape[-2])), rows.reshape(-1, HELD_WIDTH)
