"""Trains a quadruped to follow velocity commands, with PPO. It needs the extra `training`.

    python examples/train_quadruped.py robots/quadruped.xml -o policy.pt
    python examples/judge_quadruped.py robots/quadruped.xml policy.pt

Another model needs a free body `trunk`, a position actuator for each other joint in
their order, a keyframe `home`, and the sensors of the feet that `Walk` names.
"""

import argparse
import math
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn

import crocket
from crocket.training import VectorEnv

# ---- The task ----

DT = 0.02  # seconds between two actions
ACTION_SCALE = 0.4  # radians of a joint's target for an action of 1
TOP_COMMAND = 1.0, 0.5, 1.0  # forwards and sideways in m/s, and turning in rad/s
STRIDE, FOOT_LIFT = 0.44, 0.07  # of a trot, in seconds and metres
FEET = "FL", "FR", "RL", "RR"
WEIGHTS = {
    "speed": 1.5,
    "turn": 0.8,
    "gait": 0.5,
    "lift": -30.0,
    "slip": -0.1,
    "bounce": -1.0,
    "sway": -0.05,
    "tilt": -5.0,
    "pose": -0.3,
    "jerk": -0.01,
}


def squared(x: Tensor) -> Tensor:
    return x.square().sum(-1)


def in_trunk(qpos: Tensor, vector: Tensor) -> Tensor:
    """A vector of the world in the trunk's axes."""
    twice = 2 * torch.cross(vector, qpos[:, 4:7], dim=-1)
    return vector + qpos[:, 3:4] * twice + torch.cross(twice, qpos[:, 4:7], dim=-1)


def up_in_trunk(qpos: Tensor) -> Tensor:
    return in_trunk(qpos, nn.functional.pad(torch.ones_like(qpos[:, :1]), (2, 0)))


def has_fallen(qpos: Tensor, home: Tensor) -> Tensor:
    return (up_in_trunk(qpos)[:, 2] < 0.5) | (qpos[:, 2] < 0.5 * home[2])


def gait_clock(steps: Tensor, command: Tensor) -> Tensor:
    """The sine and the cosine of the stride's phase, or zeros if the robot is to stand."""
    phase = steps * (2 * math.pi * DT / STRIDE)
    return torch.stack([phase.sin(), phase.cos()], -1) * command.any(-1, keepdim=True)


def observation(
    qpos: Tensor, qvel: Tensor, home: Tensor, command: Tensor, action: Tensor, steps: Tensor
) -> Tensor:
    """What the policy sees, with each part scaled to about 1."""
    trunk = 2 * in_trunk(qpos, qvel[:, :3]), 0.5 * qvel[:, 3:6], 2 * up_in_trunk(qpos)[:, :2]
    joints = 2 * (qpos[:, 7:] - home[7:]), 0.1 * qvel[:, 6:]
    return torch.cat([*trunk, *joints, action, 2 * command, gait_clock(steps, command)], -1)


class Walk(VectorEnv):
    """Each world has its own friction and payload, and is pushed now and then."""

    def __init__(self, robot: crocket.Robot, worlds: int, device: str) -> None:
        if not math.isclose(steps := DT / robot.mechanism.timestep, round(steps)):
            raise ValueError(f"the model's time step must divide {DT} s")
        super().__init__(
            robot,
            worlds,
            device=device,
            steps=round(steps),
            keyframe="home",
            max_episode_steps=round(20 / DT),
            vary=["body_mass:trunk", "geom_friction"],
            push="trunk",
        )
        self.home, self.weight = self.qpos[0].clone(), 9.81 * robot.mass
        servos = robot.mechanism.actuator_biasprm[:, 1] < 0
        if robot.mechanism.actuator_objid[servos].tolist() != list(range(1, len(self.home) - 6)):
            raise ValueError("the model needs a position actuator for each joint, in their order")
        self.top_command = self.tensor(TOP_COMMAND)
        self.diagonals = self.tensor([1, -1, -1, 1])  # feet of one sign swing together
        self.command = self.tensor(torch.zeros(worlds, 3))
        self.inputs["body_mass"] *= self.uniform(0.8, 1.3, 1)
        self.inputs["geom_friction"][..., 0] *= self.uniform(0.6, 1.4, 1)

    def restart(self, worlds: Tensor) -> None:
        self.qpos[:, 7:] += worlds[:, None] * self.uniform(-0.15, 0.15, len(self.home) - 7)
        self.qvel[:, :6] += worlds[:, None] * self.uniform(-0.3, 0.3, 6)

    def control(self, action: Tensor) -> Tensor:
        is_pushed = self.uniform(0, 1, 1) < DT / 4  # about every 4 s
        push = is_pushed * self.uniform(-3, 3, 2) * self.weight
        self.inputs["xfrc_applied"][:, :2] = push
        return self.home[7:] + ACTION_SCALE * action

    def feet(self, sensor: str) -> Tensor:
        return torch.stack([self.sensor(f"{foot}_{sensor}") for foot in FEET], 1)

    def reward(self) -> Tensor:
        velocity, spin = in_trunk(self.qpos, self.qvel[:, :3]), self.qvel[:, 3:6]
        up, touches = up_in_trunk(self.qpos), self.feet("floor_found")[..., 0] > 0
        heights = (self.feet("pos") * up[:, None]).sum(-1)
        lift = heights - heights.amin(-1, keepdim=True)
        swing = (gait_clock(self.episode_steps, self.command)[:, :1] * self.diagonals).relu()
        terms = {
            "speed": torch.exp(-squared(velocity[:, :2] - self.command[:, :2]) / 0.15),
            "turn": torch.exp(-(spin[:, 2] - self.command[:, 2]).square() / 0.15),
            "gait": (touches == (swing < 0.2)).float().mean(-1),
            "lift": squared(lift - FOOT_LIFT * swing),
            "slip": (touches * squared(self.feet("global_linvel")[..., :2])).sum(-1),
            "bounce": velocity[:, 2].square(),
            "sway": squared(spin[:, :2]),
            "tilt": squared(up[:, :2]),
            "pose": squared(self.qpos[:, 7:] - self.home[7:]),
            "jerk": squared(self.action - self.previous_action),
        }
        total = torch.stack([WEIGHTS[name] * term for name, term in terms.items()]).sum(0)
        return DT * total.relu()  # never negative, so that falling is no way out

    def terminate(self) -> Tensor:
        return has_fallen(self.qpos, self.home)

    def observe(self) -> Tensor:
        """It also draws new commands, of which some have zeros and some are to stand."""
        is_due = (self.episode_steps == 0) | (self.uniform(0, 1) < DT / 4)
        drawn = self.uniform(-1, 1, 3) * self.top_command * (self.uniform(0, 1, 3) < 0.8)
        self.assign(is_due, self.command, drawn * (self.uniform(0, 1, 1) < 0.9))
        return observation(
            self.qpos, self.qvel, self.home, self.command, self.action, self.episode_steps
        )


# ---- PPO ----

HORIZON, EPOCHS, MINIBATCHES = 24, 4, 4
DISCOUNT, LAMBDA, CLIP, ENTROPY = 0.98, 0.95, 0.2, 0.003
LEARNING_RATE, FIRST_NOISE = 1.5e-3, 0.6
HIDDEN = 256, 128, 128


def network(inputs: int, outputs: int) -> nn.Sequential:
    layers = [m for sizes in pairwise([inputs, *HIDDEN]) for m in (nn.Linear(*sizes), nn.ELU())]
    return nn.Sequential(*layers, nn.Linear(HIDDEN[-1], outputs))


class Ppo(nn.Module):
    """An iteration never waits for the GPU and keeps its state in place, so a graph can hold it."""

    def __init__(self, env: VectorEnv, seed: int) -> None:
        super().__init__()
        self.env, (self.seen, _) = env, env.reset(seed=seed)
        self.actor = network(self.seen.shape[1], env.action.shape[1])
        self.critic = network(self.seen.shape[1], 1)
        self.log_std = nn.Parameter(torch.full(env.action.shape[1:], math.log(FIRST_NOISE)))
        self.to(env.device)
        self.rate, self.scores = env.tensor(LEARNING_RATE), env.tensor([0, 0])
        self.optimizer = torch.optim.Adam(
            self.parameters(), self.rate, fused=True, capturable=self.rate.is_cuda
        )

    def log_density(self, mean: Tensor, action: Tensor) -> Tensor:
        return -0.5 * squared((action - mean) / self.log_std.exp()) - self.log_std.sum()

    @torch.no_grad()
    def collect(self) -> list[Tensor]:
        """The columns that `learn` takes, with a row for each step of each world."""
        rows, seen = [], self.seen
        for _ in range(HORIZON):
            mean = self.actor(seen)
            action = mean + self.log_std.exp() * torch.randn_like(mean)
            following, reward, fell, truncated, info = self.env.step(action)
            rows.append((seen, mean, action, reward, fell, fell | truncated, info["restarted"]))
            seen = following
        by_step = map(torch.stack, zip(*rows, strict=True))
        before, mean, action, reward, fell, ended, restarted = by_step
        self.seen.copy_(seen)
        self.scores.copy_(torch.stack([reward.mean(), fell.float().mean()]) / DT)

        # Generalised advantage estimation. An episode that is only truncated keeps its value.
        value = self.critic(torch.cat([before, seen[None]]))[..., 0]
        advantage = reward + DISCOUNT * ~fell * value[1:] - value[:-1]
        for t in reversed(range(HORIZON - 1)):
            advantage[t] += DISCOUNT * LAMBDA * ~ended[t] * advantage[t + 1]
        returns, advantage = value[:-1] + advantage, advantage * ~restarted
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        columns = before, action, self.log_density(mean, action), advantage, returns, ~restarted
        return [column.flatten(0, 1) for column in columns]

    def learn(self, *columns: Tensor) -> None:
        """A step that restarts a world ignores the action, so it does not count."""
        seen, action, old_density, advantage, returns, counts = columns
        ratio = torch.exp(self.log_density(self.actor(seen), action) - old_density)
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        error = (self.critic(seen)[:, 0] - returns).square()
        loss = (counts * (error - gain)).mean() - ENTROPY * self.log_std.sum()
        self.optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        self.optimizer.step()

    def iterate(self) -> None:
        columns = self.collect()
        for _ in range(EPOCHS):
            order = torch.rand(len(columns[0]), device=self.env.device).argsort()
            for rows in order.chunk(MINIBATCHES):
                self.learn(*(column[rows] for column in columns))


def as_graph(function: Callable[[], None]) -> Callable[[], None]:
    """Calls it once, which compiles its kernels, and then records it as one CUDA graph."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        function()
    with torch.cuda.graph(graph, stream=stream):
        function()
    return graph.replay


def train(model: Path, worlds: int, iterations: int, device: str, seed: int) -> nn.Sequential:
    start = time.perf_counter()
    torch.manual_seed(seed)
    torch.set_float32_matmul_precision("high")
    ppo = Ppo(Walk(crocket.Robot(model), worlds, device), seed)
    iterate = as_graph(ppo.iterate) if ppo.rate.is_cuda else ppo.iterate
    print(f"ready after {time.perf_counter() - start:.1f} s")
    print("  seconds      steps  reward/s  falls/s")
    for done in range(1, iterations + 1):
        iterate()
        ppo.rate.fill_(LEARNING_RATE * (1 - done / iterations))
        if done % 50 == 0 or done == iterations:
            (reward, falls), steps = ppo.scores.tolist(), done * HORIZON * worlds
            print(f"{time.perf_counter() - start:9.1f} {steps:10} {reward:9.3f} {falls:8.4f}")
    return ppo.actor.cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path, help="an MJCF file")
    parser.add_argument("-o", "--output", type=Path, default=Path("policy.pt"))
    parser.add_argument("--worlds", type=int, default=4096)
    parser.add_argument("--iterations", type=int, default=500)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if not args.output.parent.is_dir() or args.output.resolve() == args.model.resolve():
        parser.error(f"the policy cannot be written to {args.output}")
    actor = train(args.model, args.worlds, args.iterations, args.device, args.seed)
    draft = args.output.with_name(f"{args.output.name}.part")
    torch.save(actor.state_dict(), draft)
    draft.replace(args.output)
    print(f"wrote {args.output}")


if __name__ == "__main__":
    main()
