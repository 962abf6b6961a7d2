"""Stacks 24 cartons of 400 x 300 x 250 mm on a pallet, 5 mm apart.

    python examples/palletize.py robots/ur5_spheres.urdf --srdf robots/ur5.srdf

The arm rides on a lift, and gets a suction gripper. For every carton at once, this finds a posture
at its place and a straight way down to it, and proves all of that motion free.
"""

import argparse
import itertools

import torch

import crocket

LENGTH, WIDTH, HEIGHT, GAP = 0.4, 0.3, 0.25, 0.005
PALLET_TOP, PALLET_EDGE = 0.144, 0.25
DROP = 0.002  # how far above its support the gripper lets a carton go
APPROACH, WAYPOINTS = 0.3, 10
TRIES = 8  # for each carton: a posture can be free, and yet have no way up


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
    <axis xyz="0 0 1"/><limit lower="0.2" upper="1.6"/>
  </joint>
</robot>"""

GRIPPER = f'<robot name="gripper"><link name="cup">{spheres(0.04, 0, [0.03, 0.07])}</link></robot>'


def build_cell(urdf: str, srdf: str | None, flange: str) -> crocket.Robot:
    return crocket.Robot.from_xml(
        LIFT,
        mounts=[
            crocket.Mount(urdf, on="carriage", srdf=srdf, prefix="arm_"),
            crocket.Mount(GRIPPER, on="arm_" + flange),
        ],
        tools=[crocket.Tool("tcp", on="cup", pose=(0, 0, 0.11))],
    )


def carton_centers() -> list[tuple[float, float, float]]:
    """Layer by layer, and the far row first."""
    return [
        (
            PALLET_EDGE + WIDTH / 2 + row * (WIDTH + GAP),
            column * (LENGTH + GAP),
            PALLET_TOP + (layer + 0.5) * HEIGHT,
        )
        for layer, row, column in itertools.product(range(4), (1, 0), (-1, 0, 1))
    ]


def scenes_before_each(centers: list[tuple[float, float, float]]) -> crocket.Scene:
    pallet = crocket.Box(
        (0.4, 0.62, PALLET_TOP / 2), position=(PALLET_EDGE + 0.4, 0, PALLET_TOP / 2)
    )
    cartons = [crocket.Box((WIDTH / 2, LENGTH / 2, HEIGHT / 2), position=at) for at in centers]
    floor = crocket.Plane(position=(0, 0, 0))
    return crocket.Scene.stack([floor, pallet, *cartons[:k]] for k in range(len(cartons)))


def plan(robot: crocket.Robot, device: str) -> tuple[torch.Tensor, torch.Tensor]:
    """For each carton and try: the waypoints from its place upward, and whether all went well."""
    centers = carton_centers()
    scene = scenes_before_each(centers)
    index = torch.arange(len(centers), device=device)[:, None]
    carton = crocket.Box((WIDTH / 2, LENGTH / 2, HEIGHT / 2), position=(0, 0, HEIGHT / 2))

    # The gripper points down at the middle of the carton's top.
    target = torch.diag(torch.tensor([1.0, -1, -1, 1])).repeat(len(centers), TRIES, 1, 1)
    target[..., :3, 3] = (torch.tensor(centers) + torch.tensor([0, 0, HEIGHT / 2 + DROP]))[:, None]
    target = target.to(device)
    placed = robot.ik_solve(
        target,
        frame="tcp",
        scene=scene,
        scene_index=index,
        attach="tcp",
        held=carton,
        random_seed=torch.arange(TRIES, device=device),
    )

    path, is_good = [placed.q], placed.status == crocket.IkStatus.SOLVED
    for _ in range(WAYPOINTS):
        target[..., 2, 3] += APPROACH / WAYPOINTS
        step = robot.ik_solve(
            target, frame="tcp", q_start=path[-1], max_move=0.3, collision_free=False
        )
        path.append(step.q)
        is_good &= step.status == crocket.IkStatus.SOLVED

    # `moving` leaves out the column, which stands in the floor.
    q = torch.stack(path)
    free = robot.collision_edges(
        q[:-1], q[1:], scene=scene, scene_index=index, attach="tcp", held=carton, moving="tcp"
    )
    return q.permute(1, 2, 0, 3), is_good & free.all(0)


def main() -> None:
    parser = argparse.ArgumentParser(description="Stack cartons with an arm on a lift.")
    parser.add_argument("urdf", help="an arm with collision spheres")
    parser.add_argument("--srdf")
    parser.add_argument("--flange", default="tool0", help="its frame for tools, with z outward")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--save", help="a file for the motions, from above down to each place")
    args = parser.parse_args()

    paths, is_good = plan(build_cell(args.urdf, args.srdf, args.flange), args.device)
    first_good = is_good.int().argmax(1)
    motions = paths[torch.arange(len(paths)), first_good].flip(1)
    is_placed = is_good.any(1)
    print(f"placed {int(is_placed.sum())} of {len(is_placed)} cartons on {args.device}")
    if args.save:
        torch.save({"motions": motions.cpu(), "placed": is_placed.cpu()}, args.save)
    if not is_placed.all():
        raise SystemExit(1)


if __name__ == "__main__":
    main()
