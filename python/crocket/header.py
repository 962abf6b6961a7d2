"""CUDA headers."""

import os
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from ctypes import byref, c_void_p, pointer, sizeof, string_at
from pathlib import Path
from typing import Any, Literal

from crocket import _structs as c
from crocket._jobs import LAYOUTS, Algorithms, as_robot, chosen, each_job, precision_named, resolved
from crocket._library import encoded, hold_warning, lib
from crocket._plan import run_options
from crocket._settings import known_settings, settings_in_c, settings_of
from crocket.errors import BadUsageError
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
        taken = {key: value for key, value in options.items() if key in known_settings(name)}
        kernel, _ = resolved(robot, name, {**taken, **own}, "random_seed")
        kernels.append(kernel)
    if batch < 0:
        raise ValueError(f"the batch cannot be {batch}")

    wanted = c.HeaderOptions(sizeof(c.HeaderOptions), warn=hold_warning, kinematics=kinematics)
    wanted.name_space = None if namespace is None else encoded(namespace)
    wanted.end_effector = None if end_effector is None else encoded(end_effector)
    wanted.kernels = (c_void_p * len(kernels))(*(kernel._handle for kernel in kernels))
    wanted.kernel_count = len(kernels)
    wanted.tuned_batch, wanted.tuned_layout = batch, chosen("layout", layout, LAYOUTS)
    if tuned:
        wanted.tuned = pointer(run_options(0, precision_named(dtype)))
    made = c_void_p()
    try:
        with settings_in_c(shared) as wanted.settings:
            lib.crocket_generate(robot._model.handle, byref(wanted), byref(made))
        text = string_at(made)
    finally:
        lib.crocket_free(made)
    if path is not None:
        _write_atomically(Path(path).resolve(), text)
    return text.decode()


def _refuse_to_replace(
    path: str | os.PathLike[str], robot: Robot, options: Iterable[Mapping[str, Any]]
) -> None:
    named = [each.get(key) for each in options for key in ("srdf", "scene")]
    named = [value._file if isinstance(value, Scene) else value for value in named]
    for source in (*robot._model.files, robot._srdf_file, *named, *loaded_plugins):
        with suppress(OSError):  # either does not exist
            if isinstance(source, str | os.PathLike) and os.path.samefile(source, path):
                raise BadUsageError(
                    f"{os.fspath(path)} is an input of this header, and would be lost; "
                    "give another path"
                )


def _write_atomically(path: Path, text: bytes) -> None:
    draft = path.with_name(f".crocket-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as problem:
        raise type(problem)(problem.errno, problem.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
