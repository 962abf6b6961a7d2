"""Motion planning, simulation, kinematics, dynamics and collision, compiled for your robot and your
GPU, on the arrays of NumPy, PyTorch, JAX, CuPy and any other library with DLPack.

    robot = crocket.Robot("panda.urdf")
    tau = robot.rnea(q, qd, qdd)
"""

import sys as _sys

from crocket import _bindings
from crocket._bindings.assets import Cover
from crocket._bindings.cell import cell_urdf
from crocket._bindings.library import decoded as _decoded
from crocket._bindings.library import lib as _lib
from crocket._bindings.ports import Port
from crocket.assets import Grid, Mesh, Points
from crocket.camera import DepthImage, Mapper, Scan
from crocket.cell import Mount, Pose, Tool
from crocket.control import Constraint, Cost, optimize
from crocket.errors import (
    BadInputError,
    BadUsageError,
    CrocketError,
    CrocketWarning,
    CudaError,
    NoCudaError,
    NotSolvedError,
    TracingError,
    UnsupportedError,
)
from crocket.header import generate
from crocket.kernel import Kernel
from crocket.mechanism import Keyframe, Mechanism
from crocket.obstacles import Box, Capsule, Cylinder, Obstacle, Plane, Sphere
from crocket.plans import JointPath, Motion
from crocket.plugins import algorithms, include_dir, load_plugin
from crocket.results import (
    ContactStatus,
    ControlStatus,
    IkStatus,
    PlanCause,
    PlanStatus,
    QpStatus,
    WorldStatus,
    split_pose,
)
from crocket.robot import Robot
from crocket.scene import Scene
from crocket.spheres import SphereFit, cover_mesh, fit_spheres
from crocket.tracing import TracedFunction, branch, detach, loop, mul_add, scan, trace
from crocket.tuning import Candidate, Tuning, tune
from crocket.viewer import Viewer, view

__version__ = _decoded(_lib.crocket_version())

# The pickles of 0.1.0 name these modules by the paths that they had then.
for _name in ("model", "ports", "srdf"):
    _sys.modules[f"{__name__}._{_name}"] = getattr(_bindings, _name)

__all__ = [
    "BadInputError",
    "BadUsageError",
    "Box",
    "Candidate",
    "Capsule",
    "Constraint",
    "ContactStatus",
    "ControlStatus",
    "Cost",
    "Cover",
    "CrocketError",
    "CrocketWarning",
    "CudaError",
    "Cylinder",
    "DepthImage",
    "Grid",
    "IkStatus",
    "JointPath",
    "Kernel",
    "Keyframe",
    "Mapper",
    "Mechanism",
    "Mesh",
    "Motion",
    "Mount",
    "NoCudaError",
    "NotSolvedError",
    "Obstacle",
    "PlanCause",
    "PlanStatus",
    "Plane",
    "Points",
    "Port",
    "Pose",
    "QpStatus",
    "Robot",
    "Scan",
    "Scene",
    "Sphere",
    "SphereFit",
    "Tool",
    "TracedFunction",
    "TracingError",
    "Tuning",
    "UnsupportedError",
    "Viewer",
    "WorldStatus",
    "algorithms",
    "branch",
    "cell_urdf",
    "cover_mesh",
    "detach",
    "fit_spheres",
    "generate",
    "include_dir",
    "load_plugin",
    "loop",
    "mul_add",
    "optimize",
    "scan",
    "split_pose",
    "trace",
    "tune",
    "view",
]
