"""What is measured: the robots, the kinds of work and the batch sizes."""

from dataclasses import dataclass

BATCHES = (1, 128, 1024, 16384, 1048576)
LARGE_BATCH = 16384
MOST_ROWS_CHECKED = 1024
# The time in kernels, and the wall time of a synchronised call and of a replayed CUDA graph.
CLOCKS = ("kernel", "call", "graph")
IK_METRES, IK_RADIANS = 1e-4, 1e-3


@dataclass(frozen=True)
class Work:
    title: str
    inputs: tuple[str, ...]
    # What every library must return. Whatever else it returns is checked too.
    outputs: tuple[str, ...]
    # As a share of the largest element of the problem's output, or of 1 if that is larger.
    tolerance: float = 0.0


WORK = {
    "pose": Work("End-effector pose", ("q",), ("pose",), 1e-4),
    "jacobian": Work("End-effector Jacobian", ("q",), ("jacobian",), 1e-4),
    "rnea": Work("Inverse dynamics", ("q", "qd", "qdd"), ("tau",), 1e-4),
    "crba": Work("Mass matrix", ("q",), ("M",), 1e-4),
    "aba": Work("Forward dynamics", ("q", "qd", "tau"), ("qdd",), 1e-3),
    "rnea_derivatives": Work(
        "Derivatives of inverse dynamics", ("q", "qd", "qdd"), ("dtau_dq", "dtau_dqd"), 1e-4
    ),
    "aba_derivatives": Work(
        "Derivatives of forward dynamics", ("q", "qd", "tau"), ("dqdd_dq", "dqdd_dqd"), 1e-3
    ),
    "ik": Work("Inverse kinematics", ("target",), ("q", "claimed")),
    "collision": Work("Collision check", ("q",), ("free",)),
}
KINEMATICS = ("pose", "jacobian")
DERIVATIVES = ("rnea_derivatives", "aba_derivatives")
# These take the same steps for every input, so that they have a floor.
CLOSED_FORM = (*KINEMATICS, "rnea", "crba", "aba", *DERIVATIVES)


@dataclass(frozen=True)
class Robot:
    title: str
    frame: str
    work: tuple[str, ...]
    floating: bool = False
    spheres_urdf: str = ""


ROBOTS = {
    "panda": Robot("Panda", "panda_grasptarget", tuple(WORK), spheres_urdf="panda.urdf"),
    "baxter": Robot("Baxter", "right_gripper", tuple(WORK), spheres_urdf="baxter_spherized.urdf"),
    "g1": Robot("G1", "right_hand_palm_link", (*CLOSED_FORM, "ik")),
    "go2": Robot("Go2", "FL_foot", CLOSED_FORM, floating=True),
}
