"""Stacks 24 cartons of 400 x 300 x 250 mm from a conveyor on a pallet, 5 mm apart.

    python examples/palletize.py robots/ur5_spheres.urdf --srdf robots/ur5.srdf

The arm rides on a lift, and gets a suction gripper. One call plans how it carries every carton to
its place, and one more how it returns for the next. Each motion is proved free at every point.
"""

import argparse
import itertools
from collections.abc import Sequence
from pathlib import Path

import torch

import crocket

LENGTH, WIDTH, HEIGHT, GAP = 0.4, 0.3, 0.25, 0.005
HALF = WIDTH / 2, LENGTH / 2, HEIGHT / 2
PALLET_TOP, PALLET_EDGE = 0.144, 0.25
CONVEYOR_TOP = 0.6
WAITING = -0.1, -0.6, CONVEYOR_TOP + HEIGHT / 2  # the centre of the next carton

Point = tuple[float, float, float]
Motion = crocket.Motion[torch.Tensor]


def spheres(radius: float, x: float, heights: list[float]) -> str:
    return "".join(
        f'<collision><origin xyz="{x} 0 {z}"/><geometry><sphere radius="{radius}"/></geometry>'
        "</collision>"
        for z in heights
    )


LIFT = f"""<robot name="lift">
  <link name="column">{spheres(0.1, -0.4, [0.1 * i for i in range(18)])}</link>
  <link name="carriage">{spheres(0.06, -0.2, [-0.05])}</link>
  <joint name="lift" type="prismatic">
    <parent link="column"/><child link="carriage"/>
    <axis xyz="0 0 1"/><limit lower="0.2" upper="1.6" velocity="0.8"/>
  </joint>
</robot>"""

LIFT_SRDF = '<robot name="lift"><disable_collisions link1="column" link2="carriage"/></robot>'

GRIPPER = f'<robot name="gripper"><link name="cup">{spheres(0.04, 0, [0.03, 0.07])}</link></robot>'


def build_cell(urdf: str, srdf: str | None, flange: str) -> crocket.Robot:
    return crocket.Robot.from_xml(
        LIFT,
        srdf=LIFT_SRDF,
        mounts=[
            crocket.Mount(urdf, on="carriage", srdf=srdf, prefix="arm_"),
            crocket.Mount(GRIPPER, on="arm_" + flange),
        ],
        tools=[crocket.Tool("tcp", on="cup", pose=(0, 0, 0.113))],  # at its soft lip
    )


def carton_centers() -> list[Point]:
    """Layer by layer, and the far row first."""
    return [
        (
            PALLET_EDGE + WIDTH / 2 + row * (WIDTH + GAP),
            column * (LENGTH + GAP),
            PALLET_TOP + (layer + 0.5) * HEIGHT,
        )
        for layer, row, column in itertools.product(range(4), (1, 0), (-1, 0, 1))
    ]


def scene_with(cartons: Sequence[Point]) -> list[crocket.Obstacle]:
    pallet_at = PALLET_EDGE + 0.4, 0, PALLET_TOP / 2
    conveyor_at = WAITING[0], WAITING[1] - 0.5, CONVEYOR_TOP / 2
    return [
        crocket.Plane(name="floor"),
        crocket.Box((0.4, 0.62, PALLET_TOP / 2), position=pallet_at, name="pallet"),
        crocket.Box((0.2, 0.75, CONVEYOR_TOP / 2), position=conveyor_at, name="conveyor"),
        *(crocket.Box(HALF, position=at, name="carton") for at in cartons),
    ]


def grasp(center: Point, half_turns: int = 0) -> list[float]:
    """The gripper points down at the middle of the carton's top. That is qw qx qy qz x y z."""
    return [0, 1 - half_turns, half_turns, 0, center[0], center[1], center[2] + HEIGHT / 2]


def plan(robot: crocket.Robot, cartons: Sequence[int], device: str) -> tuple[Motion, Motion]:
    """For each of these cartons, the motion from the conveyor to its place, and the one back."""
    centers, index = carton_centers(), torch.arange(len(cartons), device=device)
    elbow_up = torch.tensor([1.0, 1.2, -1.5, 1.5, -1.6, -1.6, 0], device=device)
    pick = robot.ik_solve(
        elbow_up.new_tensor(grasp(WAITING)),
        frame="tcp",
        q_start=elbow_up,
        scene=crocket.Scene(scene_with([WAITING])),
    )
    if pick.status != crocket.IkStatus.SOLVED:
        raise SystemExit("the arm cannot reach the conveyor")

    # A carton rests on its support at both ends, and comes down from above its neighbours. It may
    # stand either way round.
    there = robot.plan_motion(
        pick.q,
        goals=[[grasp(centers[k]), grasp(centers[k], half_turns=1)] for k in cartons],
        frame="tcp",
        scene=crocket.Scene.stack(scene_with(centers[:k]) for k in cartons),
        scene_index=index,
        attach="tcp",
        held=crocket.Box(HALF, position=(0, 0, HEIGHT / 2)),
        retreat=(0, 0, 0.05),
        approach=(0, 0, -HEIGHT - 0.02),
        level="tcp",
        max_tilt=0.2,
    )
    back = robot.plan_motion(
        there.q_end,
        pick.q,
        scene=crocket.Scene.stack(scene_with([*centers[: k + 1], WAITING]) for k in cartons),
        scene_index=index,
        line_frame="tcp",
        retreat=(0, 0, 0.05),
        approach=(0, 0, -0.05),
    )
    return there, back


def main() -> None:
    parser = argparse.ArgumentParser(description="Stack cartons with an arm on a lift.")
    parser.add_argument("urdf", help="an arm with collision spheres")
    parser.add_argument("--srdf")
    parser.add_argument("--flange", default="tool0", help="its frame for tools, with z outward")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--save", type=Path, help="a folder for each motion's JointTrajectory")
    parser.add_argument("--view", action="store_true", help="play the carrying in a browser")
    args = parser.parse_args()

    robot, cartons = build_cell(args.urdf, args.srdf, args.flange), range(len(carton_centers()))
    there, back = plan(robot, cartons, args.device)
    for name, motions in ("to the pallet", there), ("back", back):
        if not motions.solved.all():
            raise SystemExit(f"{name}: {motions.explain()}")
    seconds = float((there.duration + back.duration).sum())
    print(f"placed {len(cartons)} cartons in {seconds:.0f} s of motion, planned on {args.device}")
    if args.save:
        args.save.mkdir(parents=True, exist_ok=True)
        for k in cartons:
            there[k].save(args.save / f"{k:02}-place.json")
            back[k].save(args.save / f"{k:02}-return.json")
    if args.view:
        crocket.view(robot, there).wait()


if __name__ == "__main__":
    main()
