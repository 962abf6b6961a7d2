"""CUDA headers."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from crocket._bindings.library import encoded, ffi, lib
from crocket._bindings.rules import rules_of
from crocket._bindings.settings import keywords_of_kind, known_settings, settings_in_c, settings_of
from crocket._bindings.structs import new_options, run_options
from crocket._files import is_same_file, write_atomically
from crocket._jobs import (
    LAYOUTS,
    Algorithms,
    as_robot,
    chosen,
    each_job,
    native_of,
    precision_named,
    resolved,
)
from crocket.errors import BadUsageError
from crocket.kernel import Kernel
from crocket.plugins import loaded_plugins
from crocket.robot import Robot
from crocket.scene import Scene


def generate(
    robot: Robot | str | os.PathLike[str],
    algorithms: Algorithms = (),
    *,
    path: str | os.PathLike[str] | None = None,
    namespace: str | None = None,
    kinematics: bool = False,
    end_effector: str | None = None,
    tuned: bool = False,
    batch: int = 0,
    dtype: object = "float32",
    layout: Literal["rows", "columns"] = "rows",
    **options: Any,
) -> str:
    """The text of a self-contained CUDA header, as crocket-gen writes it.

        crocket.generate(robot, {"rnea": {}, "frame_jacobian": {"frame": "tool0"}}, path="arm.cuh")

    Args:
        algorithms: as for `tune`, and the option `name` renames a function. An input among the
            options only gives the function that port, but a number as `random_seed` is folded in.
            Without any, the header has the default algorithms.
        path: a file to write it to as well, atomically. It cannot be one of the inputs.
        namespace: inside crocket::robots, unless it has a "::"; by default the robot's name.
        kinematics, end_effector: add the float functions with quaternion poses.
        tuned: emit each tier as it ran fastest on GPU 0, for this `batch`, `dtype` and `layout`.
            Batch 0 stands for the sizes that the cache has.
        options: go to every algorithm that takes them.
    """
    robot, shared = as_robot(robot), settings_of(None, options)
    kernels, jobs = [], list(each_job(algorithms))
    if path is not None:
        _refuse_to_replace(path, robot, [options, *(own for _, own in jobs)])
    for name, own in jobs:
        if isinstance(name, Kernel):
            kernels.append(native_of(robot, name, own))
            continue
        taken = {key: value for key, value in options.items() if key in known_settings(name)}
        kernel, _ = resolved(robot, name, {**taken, **own}, *rules_of(name).foldable)
        kernels.append(kernel)
    if batch < 0:
        raise ValueError(f"the batch cannot be {batch}")

    made = ffi.new("char **")
    with settings_in_c(shared) as settings:
        wanted = new_options(
            "crocket_header_options",
            name_space=None if namespace is None else encoded(namespace),
            kernels=[kernel.handle for kernel in kernels],
            kernel_count=len(kernels),
            settings=settings,
            kinematics=bool(kinematics),
            end_effector=None if end_effector is None else encoded(end_effector),
            tuned=run_options(0, precision_named(dtype)) if tuned else None,
            tuned_batch=batch,
            tuned_layout=chosen("layout", layout, LAYOUTS),
        )
        lib.crocket_generate(robot._model.handle, wanted, made)
    text: bytes = ffi.string(ffi.gc(made[0], lib.crocket_free))
    if path is not None:
        write_atomically(Path(path).resolve(), text)
    return text.decode()


def _refuse_to_replace(
    path: str | os.PathLike[str], robot: Robot, options: Iterable[Mapping[str, Any]]
) -> None:
    files = keywords_of_kind(None, lib.CROCKET_VALUE_SRDF_FILE, lib.CROCKET_VALUE_SCENE_FILE)
    named = [each.get(keyword) for each in options for keyword in files]
    named = [value._file if isinstance(value, Scene) else value for value in named]
    for source in (*robot._model.files, robot._srdf_file, *named, *loaded_plugins):
        if isinstance(source, str | os.PathLike) and is_same_file(source, path):
            raise BadUsageError(
                f"{os.fspath(path)} is an input of this header, and would be lost; "
                "give another path"
            )
