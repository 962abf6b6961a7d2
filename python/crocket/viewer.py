"""A robot, a scene and configurations in a browser. docs/viewer.md explains it."""

import os
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from html import escape
from operator import index as as_integer
from typing import Any

from typing_extensions import Self, Unpack

from crocket._signatures import spelt_out
from crocket.errors import BadUsageError
from crocket.options import ViewOptions
from crocket.plans import Plan
from crocket.results import Values
from crocket.robot import Robot

StrPath = str | os.PathLike[str]

USUAL_DT, PLAN_DT = 0.05, 0.02


def checked_dt(dt: float) -> float:
    if not 1e-6 <= dt <= 3600:
        raise BadUsageError(f"dt is from 1e-6 to 3600 seconds, not {dt}")
    return float(dt)


def _at_rest(robot: Robot, options: Mapping[str, Any]) -> dict[str, Any]:
    from crocket._viewer.simulation import collision_options

    if not robot._model.info.is_mjcf or collision_options(options):
        return {"q": robot.neutral, "qpos": None}
    return {"qpos": next(iter(robot.mechanism.keyframes.values()), robot.mechanism.reference).qpos}


@spelt_out
class Viewer:
    """A robot in a browser. It serves from another thread until it is closed or the program ends.
    As the last value of a notebook's cell, it shows its page there."""

    url: str
    """The address of its page."""
    server: Any
    """The viser.ViserServer, to which you can add things of your own."""

    def __init__(
        self,
        robot: Robot,
        q: Values | Plan[Any] = None,
        *,
        qpos: Values = None,
        dt: float | None = None,
        package_paths: StrPath | Iterable[StrPath] = (),
        host: str = "127.0.0.1",
        port: int = 8080,
        **options: Unpack[ViewOptions],
    ) -> None:
        """Shows a robot at each of the configurations q (..., n_q), and marks the pair that
        collides. In a script, follow it with `wait`.

            crocket.view(robot, q, scene=scene).wait()

        Args:
            robot: The robot to show.
            q: By default the neutral one. The slider runs through all batch axes, the last fastest.
                A Motion or a JointPath is shown with the scene and the load of its problem.
            qpos: States (..., nq) of `Robot.simulate`, in place of q. They are not checked for
                collisions. Without either, an MJCF robot is at its first keyframe.
            dt: The seconds between two configurations in play: by default 0.05, or 0.02 for a plan.
            package_paths: Where to look first for package:// meshes.
            host: The address to listen on. Whoever can reach it can see the page.
            port: The first to try; 0 is any.
        """
        from crocket._viewer.panel import Panel
        from crocket._viewer.server import Server
        from crocket._viewer.stage import Stage

        if not isinstance(robot, Robot):
            raise TypeError(f"view needs a crocket.Robot, not a {type(robot).__name__}")
        one = isinstance(package_paths, str | os.PathLike)
        folders: Any = [package_paths] if one else package_paths
        self._robot, self._closed = robot, threading.Event()
        self._given: dict[str, Any] = _at_rest(robot, options)
        self._planned: dict[str, Any] = {}
        self.server = Server(host, as_integer(port))
        self.url = self.server.url
        try:
            self.server.gui.set_panel_label(robot.name)
            self._stage = Stage(self.server, robot, list(folders))
            self._panel = Panel(self.server.gui, self._stage)
            usual_dt = PLAN_DT if isinstance(q, Plan) else USUAL_DT
            self.update(q, qpos=qpos, dt=usual_dt if dt is None else dt, **options)
            self._stage.aim_camera()
        except BaseException:
            self.server.stop()
            raise

    def update(
        self,
        q: Values | Plan[Any] = None,
        *,
        qpos: Values = None,
        dt: float | None = None,
        **options: Unpack[ViewOptions],
    ) -> None:
        """Changes what is given, keeps the rest, and reads the Scene again. An option of None is
        taken away. If it fails, nothing changes.

        Args:
            q: Other configurations (..., n_q), or a plan.
            qpos: Other states (..., nq), in place of q.
            dt: The seconds between two configurations in play.
        """
        from crocket._viewer.motion import Motion, on_host
        from crocket._viewer.plans import of_plan
        from crocket._viewer.simulation import Simulation

        self._require_open()
        dt = self._panel.dt if dt is None else checked_dt(dt)
        given, planned = dict(self._given), self._planned
        if q is not None and qpos is not None:
            raise TypeError("view takes q or qpos, not both")
        if q is not None or qpos is not None:
            given["qpos"] = on_host(qpos)
        if isinstance(q, Plan):
            planned = of_plan(q, dt)
            given = {n: x for n, x in given.items() if n not in self._planned} | planned
        elif q is not None:
            given["q"] = on_host(q)
        given |= {name: on_host(value) for name, value in options.items()}
        kind, name = (Motion, "q") if given["qpos"] is None else (Simulation, "qpos")
        others = {n: x for n, x in given.items() if n not in ("q", "qpos")}
        motion = kind(self._robot, given[name], others)
        self._panel.load(motion, dt)
        self._given, self._planned = given, planned

    @property
    def index(self) -> int:
        """The configuration that is shown. Setting it moves the slider."""
        return self._panel.index

    @index.setter
    def index(self, index: int) -> None:
        self._require_open()
        with self._panel.lock:
            if not -len(self) <= as_integer(index) < len(self):
                raise IndexError(f"there is no configuration {index} among {len(self)}")
            self._panel.go_to(as_integer(index) % len(self))

    @property
    def report(self) -> str:
        """What the page says of that configuration: the verdict, the distances and the pairs."""
        return "\n".join(self._panel.report.lines())

    def play(self) -> None:
        """Runs through the configurations."""
        self._require_open()
        self._panel.play(True)

    def pause(self) -> None:
        """Stops at the one that is shown."""
        self._panel.play(False)

    def save_html(self, path: StrPath) -> None:
        """Writes a page, atomically, that plays all configurations without a server or a network.
        It replaces only a file that it wrote."""
        from crocket._viewer.recording import save_html

        self._require_open()
        save_html(path, self.server, self._stage, self._panel)

    def wait(self) -> None:
        """Prints the address to standard error, serves until Ctrl-C or `close`, and closes."""
        with self, suppress(KeyboardInterrupt):
            print(f"Open {self.url} in a browser. Ctrl-C stops.", file=sys.stderr, flush=True)
            self._closed.wait()

    def close(self) -> None:
        """Stops serving."""
        with self._panel.lock:
            if self._panel.is_closed:
                return
            self._panel.close()
        self.server.stop()
        self._closed.set()

    def __len__(self) -> int:
        return len(self._panel.motion)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<crocket.Viewer, {'closed' if self._panel.is_closed else f'at {self.url}'}>"

    def _repr_html_(self) -> str | None:
        frame = f'<iframe src="{escape(self.url)}" width="100%" height="560" style="border:0">'
        return None if self._panel.is_closed else f"{frame}</iframe>"

    def _require_open(self) -> None:
        if self._panel.is_closed:
            raise BadUsageError("this viewer is closed")


view = Viewer
