"""Shards a batch of inverse kinematics among processes, and gathers the answers.

    torchrun --standalone --nproc-per-node 2 examples/sharded_ik.py robots/panda.urdf

The ranks share one cache, so one of them tunes each kernel while the others wait for its result.
Across machines, set CROCKET_CACHE_DIR to a folder that they all mount.
"""

import argparse
import os

import torch
import torch.distributed as dist

import crocket


def join_ranks(kind: str) -> torch.device:
    if kind == "cpu":
        dist.init_process_group("gloo")
        return torch.device("cpu")
    gpus = torch.cuda.device_count()
    device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % gpus)
    torch.cuda.set_device(device)
    has_own_gpu = int(os.environ["LOCAL_WORLD_SIZE"]) <= gpus  # which NCCL needs
    dist.init_process_group("nccl" if has_own_gpu else "gloo")
    return device


def reachable_targets(robot: crocket.Robot, frame: str, count: int) -> torch.Tensor:
    """The same on every rank."""
    lower, upper = torch.tensor([robot.lower.tolist(), robot.upper.tolist()]).clamp(-3.14, 3.14)
    fractions = torch.rand(count, robot.n_q, generator=torch.Generator().manual_seed(0))
    q = torch.lerp(lower, upper, fractions)
    return robot.frame_poses(q, frame=frame, rotation="quaternion")


def gathered(shard: torch.Tensor, count: int) -> torch.Tensor:
    shards = [torch.empty_like(shard) for _ in range(dist.get_world_size())]
    dist.all_gather(shards, shard)
    return torch.cat(shards)[:count].cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description="Solve random targets on all ranks.")
    parser.add_argument("urdf")
    parser.add_argument("--frame", default="panda_hand_tcp")
    parser.add_argument("--targets", type=int, default=4096)
    parser.add_argument("--device", choices=["cpu", "cuda"])
    parser.add_argument("--save", help="a file for the targets and their answers")
    args = parser.parse_args()

    device = join_ranks(args.device or ("cuda" if torch.cuda.is_available() else "cpu"))
    rank, ranks = dist.get_rank(), dist.get_world_size()
    robot = crocket.Robot(args.urdf)
    target = reachable_targets(robot, args.frame, args.targets)

    # Gathering needs equal shards, so the last one is filled up with repeats.
    size = -(-args.targets // ranks)
    own = torch.arange(rank * size, (rank + 1) * size) % args.targets
    solution = robot.ik_solve(target[own].to(device), frame=args.frame)
    q, status = gathered(solution.q, args.targets), gathered(solution.status, args.targets)

    if rank == 0:
        solved = int((status == crocket.IkStatus.SOLVED).sum())
        print(f"{ranks} ranks solved {solved} of {args.targets} targets on {device.type}")
        if args.save:
            torch.save({"target": target, "q": q, "status": status}, args.save)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
