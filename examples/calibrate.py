"""Finds an arm's joint origins from measured poses of its tool, by Gauss and Newton's method.

    python examples/calibrate.py robots/ur5.urdf tool0

The measurements come from a copy of the arm whose origins are off by about 2 mm and 0.2 degrees,
with the noise of a laser tracker. To calibrate a real arm, load `q` and `measured` in their place.
"""

import sys

import torch

import crocket

urdf, flange = sys.argv[1:]
robot = crocket.Robot(urdf, tools=[crocket.Tool("marker", flange)])
joints = [*robot.joint_names, "marker"]  # where the marker sits is not known exactly either
nominal = torch.tensor(robot.origins(joints))  # rows of qw qx qy qz x y z


def tool_poses(q: torch.Tensor, origins: torch.Tensor) -> torch.Tensor:
    return robot.frame_poses(q, frame="marker", origin_joint=joints, origins=origins)


torch.manual_seed(0)
lower, upper = (torch.tensor(limit).clamp(-3, 3) for limit in (robot.lower, robot.upper))
q, q_test = lower + (upper - lower) * torch.rand(2, 100, robot.n_q, dtype=torch.float64)
true = nominal + 2e-3 * torch.randn_like(nominal)
true[:, :4] /= true[:, :4].norm(dim=1, keepdim=True)
measured = tool_poses(q, true) + 2e-5 * torch.randn(len(q), 12)

# No measurement tells a joint's turn about its own axis, or its shift along it, from a change in
# the next origin. The pseudoinverse leaves such combinations as the file has them.
origins = nominal.clone()
for _ in range(5):
    jacobian = torch.func.jacfwd(tool_poses, 1)(q, origins).reshape(-1, origins.numel())
    inverse = torch.linalg.pinv(jacobian, rtol=1e-3)
    origins += (inverse @ (measured - tool_poses(q, origins)).flatten()).view_as(origins)
    origins[:, :4] /= origins[:, :4].norm(dim=1, keepdim=True)

observable = inverse @ jacobian  # projects on the combinations that are not among those
print(f"{observable.trace():.0f} of {6 * len(joints)} numbers can be observed")
for name, found in (("nominal", nominal), ("calibrated", origins)):
    off = (observable @ (found - true).flatten()).view_as(true)[:, 4:].norm(dim=1).max()
    miss = (tool_poses(q_test, found) - tool_poses(q_test, true))[:, :3].norm(dim=1).max()
    print(
        f"{name}: origins are off by {1e3 * off:.3f} mm, and new tool poses by {1e3 * miss:.3f} mm"
    )
