"""Judges a policy of train_quadruped.py in MuJoCo itself, or plays it in crocket's viewer.

    python examples/judge_quadruped.py robots/quadruped.xml policy.pt           # pip install mujoco
    python examples/judge_quadruped.py robots/quadruped.xml policy.pt --view    # the extra `viewer`

Each trial starts from a disturbed stance and holds one command. Its errors are the root mean
squares over all steps after the first second, so they include the sway within a stride.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor
from train_quadruped import ACTION_SCALE, DT, has_fallen, in_trunk, network, observation

import crocket

COMMANDS = {
    "stand": (0, 0, 0),
    "walk": (0.5, 0, 0),
    "run": (1, 0, 0),
    "back": (-0.7, 0, 0),
    "sideways": (0, 0.5, 0),
    "turn": (0, 0, 1),
    "curve": (0.7, -0.3, -0.7),
}

# From qpos, qvel and ctrl, each with a row for each world, to qpos and qvel after DT.
Physics = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]


def in_mujoco(path: Path, worlds: int) -> Physics:
    """Without the meshes that only show, whose files are often absent."""
    import mujoco

    spec = mujoco.MjSpec.from_file(str(path))
    for geom in spec.geoms:
        is_weighed = not geom.parent.explicitinertial
        if geom.meshname and not (geom.contype or geom.conaffinity or geom.name or is_weighed):
            spec.delete(geom)
    for mesh in spec.meshes:
        if all(geom.meshname != mesh.name for geom in spec.geoms):
            spec.delete(mesh)
    model = spec.compile()
    states = [mujoco.MjData(model) for _ in range(worlds)]

    def advance(qpos: Tensor, qvel: Tensor, ctrl: Tensor) -> tuple[Tensor, Tensor]:
        for data, *rows in zip(states, qpos.numpy(), qvel.numpy(), ctrl.numpy(), strict=True):
            data.qpos, data.qvel, data.ctrl = rows
            mujoco.mj_step(model, data, round(DT / model.opt.timestep))
        after = [(torch.tensor(data.qpos), torch.tensor(data.qvel)) for data in states]
        qpos, qvel = map(torch.stack, zip(*after, strict=True))
        return qpos, qvel

    return advance


def in_crocket(robot: crocket.Robot) -> Physics:
    steps, warm_start = round(DT / robot.mechanism.timestep), torch.zeros(robot.n_v).double()

    def advance(qpos: Tensor, qvel: Tensor, ctrl: Tensor) -> tuple[Tensor, Tensor]:
        nonlocal warm_start
        after = robot.simulate(qpos, qvel, ctrl, steps=steps, qacc_warmstart=warm_start)
        warm_start = after.qacc_warmstart_next
        return after.qpos_next, after.qvel_next

    return advance


def load_policy(path: Path) -> torch.nn.Module:
    weights = torch.load(path, weights_only=True)
    first, *_, last = weights.values()
    policy = network(first.shape[1], len(last))
    policy.load_state_dict(weights)
    return policy.double().requires_grad_(False)


def walk(policy: torch.nn.Module, advance: Physics, home: Tensor, commands: Tensor) -> list[Tensor]:
    """qpos and qvel (steps, worlds, ...) under the commands (steps, worlds, 3)."""
    worlds, joints = commands.shape[1], len(home) - 7
    qpos, action = home.repeat(worlds, 1), home.new_zeros(worlds, joints)
    qpos[:, 7:] += 0.2 * (torch.rand_like(action) - 0.5)
    qvel = 0.6 * (torch.rand_like(qpos[:, 1:]) - 0.5)
    states = []
    for step, command in enumerate(commands):
        steps = home.new_full((worlds,), step)
        action = policy(observation(qpos, qvel, home, command, action, steps))
        qpos, qvel = advance(qpos, qvel, home[7:] + ACTION_SCALE * action)
        states.append((qpos, qvel))
    return [torch.stack(column) for column in zip(*states, strict=True)]


def judge(policy: torch.nn.Module, model: Path, home: Tensor, trials: int, seconds: float) -> None:
    print("command       vx    vy  turn | reached, on average | error m/s  rad/s | falls")
    for name, wanted in COMMANDS.items():
        command = home.new_tensor(wanted)
        commands = command.expand(round((1 + seconds) / DT), trials, 3)
        qpos, qvel = walk(policy, in_mujoco(model, trials), home, commands)
        falls = int(has_fallen(qpos.flatten(0, 1), home).view(-1, trials).any(0).sum())
        qpos, qvel = (states[round(1 / DT) :].flatten(0, 1) for states in (qpos, qvel))
        reached = torch.cat([in_trunk(qpos, qvel[:, :3])[:, :2], qvel[:, 5:6]], 1)
        errors = (reached - command).square().mean(0)
        asked, means = (" ".join(f"{x:5.2f}" for x in row) for row in (wanted, reached.mean(0)))
        error = f"{errors[:2].sum().sqrt():9.3f} {errors[2].sqrt():6.3f}"
        print(f"{name:10} {asked} |   {means} | {error} | {falls} of {trials}")


def play(policy: torch.nn.Module, robot: crocket.Robot, home: Tensor) -> crocket.Viewer:
    """Each command in turn, for two seconds."""
    commands = home.new_tensor(list(COMMANDS.values())).repeat_interleave(round(2 / DT), 0)
    qpos, _ = walk(policy, in_crocket(robot), home, commands[:, None])
    viewer = crocket.view(robot, qpos=qpos, dt=DT)
    viewer.play()
    return viewer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path, help="the MJCF file that it was trained on")
    parser.add_argument("policy", type=Path)
    parser.add_argument("--view", action="store_true", help="play it in a browser instead")
    parser.add_argument("--trials", type=int, default=10, help="for each command")
    parser.add_argument("--seconds", type=float, default=10, help="that a trial is measured for")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    robot, policy = crocket.Robot(args.model), load_policy(args.policy)
    home = torch.tensor(robot.mechanism.keyframes["home"].qpos)
    if args.view:
        play(policy, robot, home).wait()
    else:
        judge(policy, args.model, home, args.trials, args.seconds)


if __name__ == "__main__":
    main()
