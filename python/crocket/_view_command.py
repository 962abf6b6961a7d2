"""The command `crocket view`, once src/cli/view.c has read its words."""

import json
import os
import sys
import warnings
from typing import Any

from crocket._bindings.library import decoded, lib
from crocket.cell import Mount, Pose, PoseLike, Tool
from crocket.errors import BadUsageError, CrocketError
from crocket.robot import Robot
from crocket.scene import Scene
from crocket.viewer import PLAN_DT, USUAL_DT, Viewer, checked_dt

# Each option's values, of which a switch has one.
Options = dict[str, list[str]]


def _pose(fields: dict[str, list[float]]) -> PoseLike:
    """From a crocket_placement."""
    if any(fields["rotation"]):
        return fields["position"] + fields["rotation"]
    turn = {name: fields[name] for name in ("rpy", "quaternion") if any(fields[name])}
    return Pose(fields["position"], **turn)


def _limits(limits: list[dict[str, Any]]) -> dict[str, Any]:
    by_kind: list[dict[str, float]] = [{}, {}, {}, {}]
    for limit in limits:
        by_kind[limit["kind"]][limit["joint"]] = limit["value"]
    lower, upper, velocity, effort = by_kind
    ranges = {joint: (lower.get(joint), upper.get(joint)) for joint in lower | upper}
    return {"limits": ranges, "velocity_limits": velocity, "effort_limits": effort}


def _robot(path: str, model: dict[str, Any]) -> Robot:
    from crocket._viewer.input_file import read_bytes

    locks = {lock["joint"]: lock["value"] for lock in model["locks"]}
    if len(locks) < len(model["locks"]):
        raise BadUsageError("--lock names a joint twice")
    options = {
        "floating_base": model["floating_base"],
        "joint_order": model["joint_order"],
        "lock": locks,
        "base": _pose(model["base"]) if "base" in model else None,
        "mounts": [
            Mount(
                m["path"],
                m["on"],
                _pose(m["placement"]),
                prefix=m["prefix"] or "",
                srdf=m["srdf_path"],
            )
            for m in model["mounts"]
        ],
        "tools": [Tool(t["name"], t["on"], _pose(t["placement"])) for t in model["tools"]],
        **_limits(model["limits"]),
    }
    if os.path.isfile(path) and path != "-":
        return Robot(path, **options)
    return Robot.from_xml(read_bytes(path, lib.CROCKET_MAX_FILE_BYTES), **options)


def _value(options: Options, name: str, otherwise: Any) -> Any:
    """Of the type of `otherwise`."""
    try:
        return type(otherwise)(options[name][0]) if options[name] else otherwise
    except ValueError:
        raise BadUsageError(f'--{name} takes a number, not "{options[name][0]}"') from None


def _input_shapes(options: Options) -> dict[str, tuple[int, ...]]:
    """Those of the inputs that the options add."""
    frames, held = len(options["attach"]), _value(options, "held", 0)
    attached = _value(options, "attached", 1 if frames and not held else 0)
    if not frames and (held or attached):
        raise BadUsageError("--held and --attached need --attach FRAME")
    shapes = {
        "may_touch": (len(options["touch"]),),
        "held": (frames, held, 11),
        "attached": (frames, attached, 4),
    }
    return {name: shape for name, shape in shapes.items() if all(shape)}


def _keywords(robot: Robot, options: Options) -> dict[str, Any]:
    """Those of `view`, but for the server's."""
    from crocket._viewer.input_file import Spacing, inputs_among, is_motion, read_members

    keywords: dict[str, Any] = {
        **{name: options[name] or None for name in ("touch", "attach", "holder", "moving")},
        **{
            name.replace("-", "_"): bool(options[name])
            for name in ("no-self-collision", "skip-shapes", "movable-only")
        },
        "srdf": _value(options, "srdf", "") if options["srdf"] else None,
        "scene": Scene.load(options["scene"][0]) if options["scene"] else Scene(),
    }
    shapes = _input_shapes(options)
    members = read_members(options["input"])
    keywords["movable_only"] |= is_motion(members)  # as a planner checks
    keywords["dt"] = checked_dt(_value(options, "dt", PLAN_DT if is_motion(members) else USUAL_DT))
    if options["input"]:
        spacing = Spacing(_value(options, "samples", 32), keywords["dt"])
        inputs = inputs_among(members, " and ".join(options["input"]), robot, shapes, spacing)
        return {**keywords, "scene_index": inputs.pop("scene", 0), **inputs}
    if shapes:
        raise BadUsageError(f"these options need --input FILE, with {' and '.join(shapes)}")
    return {**keywords, "scene_index": list(range(len(keywords["scene"])))}


def _run(request: dict[str, Any]) -> None:
    if request["version"] != (version := decoded(lib.crocket_version())):
        raise CrocketError(
            f"this program is {request['version']}, but {sys.executable} has crocket {version}"
        )
    options: Options = request["options"]
    if options["html"] and (options["host"] or options["port"]):
        raise BadUsageError("--html serves nothing, so it takes no --host or --port")
    robot = _robot(request["urdf"], request["model"])
    with Viewer(
        robot,
        package_paths=options["package-path"],
        host=_value(options, "host", "127.0.0.1"),
        port=_value(options, "port", 0 if options["html"] else 8080),
        **_keywords(robot, options),
    ) as viewer:
        if options["html"]:
            viewer.save_html(options["html"][0])
        else:
            viewer.wait()


def _say(message: object) -> None:
    print(f"crocket view: {message}", file=sys.stderr)


def main(request: str) -> int:
    """Gives the exit status."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            _run(json.loads(request))
    except KeyboardInterrupt:
        return 130
    except OSError as problem:
        _say(f"{problem.filename}: {problem.strerror}" if problem.filename else problem)
        return 1
    except (CrocketError, ImportError, TypeError, ValueError) as problem:
        _say(problem)
        return 2 if isinstance(problem, BadUsageError | TypeError) else 1
    return 0
