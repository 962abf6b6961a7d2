"""Wherever a number can go, an array that is being differentiated is either followed or refused."""

import numpy as np
import pytest

import crocket
from common import OBSTACLES, ROBOTS, TOOL, assert_close, draw

FRAMEWORK = ("torch", "jax")
UR5 = ROBOTS / "ur5.urdf"


def among(obstacle):
    return lambda r, q, x: r.collision_distance(q, scene=crocket.Scene([obstacle(x)])).env_distance


def with_robot(options):
    return lambda r, q, x: crocket.Robot(UR5, **options(x)).frame_poses(0 * q[0], frame=TOOL)


# Functions of a robot, its configuration, and positive numbers x (7,).
REFUSED = {
    "position": among(lambda x: crocket.Sphere(0.1, position=x[:3])),
    "one coordinate": among(lambda x: crocket.Sphere(0.1, position=(0, x[0], 0))),
    "quaternion": among(lambda x: crocket.Plane(quaternion=x[:4])),
    "radius": among(lambda x: crocket.Sphere(x[0])),
    "half_length": among(lambda x: crocket.Capsule(0.1, x[0])),
    "half_extents": among(lambda x: crocket.Box(list(x[:3]))),
    "set": lambda r, q, x: crocket.Scene(capacity=1).set([crocket.Sphere(x[0])]),
    "held": lambda r, q, x: r.collision_distance(q, attach=TOOL, held=crocket.Box(x[:3]))[1],
    "table": lambda r, q, x: r.collision_distance(q, scene=crocket.Scene().table(q) + 0 * x[0])[0],
    "a list": lambda r, q, x: r.rnea(q, list(x[:6]), q),
    "only lists": lambda r, q, x: r.crba([[x[0], 0, 0, 0, 0, 0]]),
    "a list as an option": lambda r, q, x: r.crba(q, armature=list(x[:6])),
    "an option of a kernel": lambda r, q, x: r.kernel("crba", armature=x[0])(q),
    "fraction": lambda r, q, x: r.collision_edges(q, x[:6], fraction=True).free_fraction,
    "gravity": with_robot(lambda x: {"gravity": x[:3]}),
    "lock": with_robot(lambda x: {"lock": {"elbow_joint": x[0]}}),
    "base": with_robot(lambda x: {"base": x}),
    "tool": with_robot(lambda x: {"tools": [crocket.Tool("tip", TOOL, crocket.Pose(rpy=x[:3]))]}),
    "limits": with_robot(lambda x: {"limits": {"elbow_joint": (0, x[0])}}),
}


def ways_to_differentiate(home):
    if home.name == "jax":
        jax = pytest.importorskip("jax")
        return [lambda f, x: jax.grad(f)(x), lambda f, x: jax.jvp(f, (x,), (x,))]
    torch = pytest.importorskip("torch")

    def by_dual_numbers(f, x):
        with torch.autograd.forward_ad.dual_level():
            f(torch.autograd.forward_ad.make_dual(x, x))

    return [
        lambda f, x: f(x.clone().requires_grad_()).backward(),
        lambda f, x: torch.func.grad(f)(x),
        lambda f, x: torch.func.jvp(f, (x,), (x,)),
        by_dual_numbers,
    ]


@pytest.mark.parametrize("name", REFUSED)
def test_a_gradient_that_cannot_be_given_is_refused(home, arm, name):
    q, x = home.put(draw(6)), home.put(0.5 + 0.1 * draw(7))
    for differentiate in ways_to_differentiate(home):
        with pytest.raises((TypeError, crocket.UnsupportedError), match=r"be lost|no derivative"):
            differentiate(lambda x: REFUSED[name](arm, q, x).sum(), x)


def test_plain_arrays_serve_as_constants(home):
    x = home.put(np.array([1.0, 2, 3]))
    scene = crocket.Scene([crocket.Sphere(x[0], position=x)])
    assert scene.obstacles() == [crocket.Sphere(1, position=(1, 2, 3))]


def slopes_then(home, function, q, meanwhile):
    """The gradient of the sum, taken after something else has happened."""
    if home.name == "jax":
        _, pull_back = pytest.importorskip("jax").vjp(lambda q: function(q).sum(), q)
        meanwhile()
        return pull_back(1.0)[0]
    total = function(q.requires_grad_()).sum()
    meanwhile()
    total.backward()
    return q.grad


@pytest.mark.parametrize("way", ["scene", "table or jit"])
def test_a_gradient_is_for_the_scene_that_the_value_was_for(home, arm, way):
    q, scene = draw(4, 6), crocket.Scene(OBSTACLES)
    wanted = arm.collision_distance(q, scene=scene, gradient=True).env_gradient

    def distance(q):
        given = scene if way == "scene" else scene.table(q)
        return arm.collision_distance(q, scene=given).env_distance

    if home.name == "jax" and way != "scene":
        distance = pytest.importorskip("jax").jit(distance)
    found = slopes_then(home, distance, home.put(q), lambda: scene.set([]))
    assert_close(home.get(found), wanted)
