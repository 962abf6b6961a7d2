"""Autograd, torch.func, torch.compile and torch.export."""

import subprocess
import sys

import numpy as np
import pytest

import crocket
from common import DIFFERENTIABLE, OBSTACLES, ROOT, TOOL, assert_close, draw, load, states

torch = pytest.importorskip("torch")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
FRAMEWORK = "torch"


def leaves(home, *arrays):
    return [home.put(array).requires_grad_() for array in arrays]


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradcheck(home, arm, name):
    inputs = leaves(home, draw(2, 6), draw(6), draw(2, 6, seed=1))
    assert torch.autograd.gradcheck(
        lambda *given: DIFFERENTIABLE[name](arm, *given), inputs, check_forward_ad=True
    )


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradgradcheck(home, arm, name):
    torch.manual_seed(0)
    inputs = leaves(home, draw(2, 6), draw(6), draw(2, 6, seed=1))
    assert torch.autograd.gradgradcheck(
        lambda *given: DIFFERENTIABLE[name](arm, *given),
        inputs,
        check_fwd_over_rev=True,
        fast_mode=True,
    )


def test_gradients_of_inputs_that_broadcast_in_part(home, arm):
    inputs = leaves(home, draw(2, 1, 6), draw(3, 6), draw(1, 6))
    assert torch.autograd.gradcheck(arm.rnea, inputs)
    assert torch.autograd.gradgradcheck(arm.rnea, inputs, fast_mode=True)


def test_every_kind_of_hessian_is_the_slope_of_the_closed_form(home, arm):
    q, qd, tau = states(6)
    steps = 1e-5 * np.eye(6)
    ahead, behind = (arm.aba_derivatives(q + h, qd, tau).dqdd_dq[:, 1] for h in (steps, -steps))

    def shoulder(at):
        return arm.aba(at, home.put(qd), home.put(tau))[1]

    modes = torch.func.jacrev, torch.func.jacfwd
    found = [outer(inner(shoulder))(home.put(q)) for outer in modes for inner in modes]
    for hessian in (*found, torch.autograd.functional.hessian(shoulder, home.put(q))):
        assert_close(home.get(hessian), (ahead - behind) / 2e-5, 1e-7)


def test_transforms_give_the_closed_forms(home, arm):
    given = states(3, 6)
    wanted = [*arm.rnea_derivatives(*given), arm.crba(given[0])]
    for jacobian in (torch.func.jacrev, torch.func.jacfwd):
        found = torch.vmap(jacobian(arm.rnea, (0, 1, 2)))(*map(home.put, given))
        for matrix, closed_form in zip(found, wanted, strict=True):
            assert_close(home.get(matrix), closed_form)


def test_the_older_jvp_works_by_going_backward_twice(home, arm):
    q, direction = home.put(draw(6)), home.put(draw(6, seed=1))
    found = torch.autograd.functional.jvp(arm.crba, q, direction)[1]
    assert_close(home.get(found), home.get(torch.func.jvp(arm.crba, (q,), (direction,))[1]))


def test_vmap_takes_any_axis(home, arm):
    q, qd, qdd = draw(6, 4), draw(3, 6), draw(4, 6)
    tau = torch.vmap(arm.rnea, (1, None, 0))(*map(home.put, (q, qd, qdd)))
    assert_close(home.get(tau), arm.rnea(q.T[:, None], qd, qdd[:, None]))
    scene = crocket.Scene(OBSTACLES)  # whose copy is first made under the transform
    free = torch.vmap(lambda at: arm.collision_check(at, scene=scene))(home.put(qdd))
    assert home.get(free).tolist() == arm.collision_check(qdd, scene=scene).tolist()
    assert torch.equal(free, arm.collision_check(home.put(qdd), scene=scene))


def test_missing_derivatives_are_errors(home, arm):
    (q,) = leaves(home, draw(6))
    held = {"attach": TOOL, "held": crocket.Box((0.1, 0.1, 0.1))}
    distance = arm.collision_distance(q, scene=crocket.Scene(OBSTACLES), **held).env_distance
    (gradient,) = torch.autograd.grad(distance, q, create_graph=True)
    with pytest.raises(crocket.UnsupportedError, match="no second derivative"):
        gradient.sum().backward()
    fraction = arm.collision_edges(q, -q, samples=2, fraction=True).free_fraction
    with pytest.raises(crocket.UnsupportedError, match="has no derivative"):
        fraction.backward()


def test_a_scene_that_was_first_used_for_inference_can_be_differentiated(home, arm):
    (q,), scene = leaves(home, draw(6)), crocket.Scene(OBSTACLES)
    with torch.inference_mode():
        wanted = arm.collision_distance(q, scene=scene, gradient=True).env_gradient
    distance, pull_back = torch.func.vjp(lambda at: arm.collision_distance(at, scene=scene)[0], q)
    arm.collision_distance(q, scene=scene).env_distance.backward()
    scene.set([])
    for found in (q.grad, *pull_back(torch.ones_like(distance))):
        assert_close(home.get(found), home.get(wanted))
    with torch.no_grad():
        assert_close(home.get(pull_back(torch.ones_like(distance))[0]), home.get(wanted))


def test_gradients_without_memory_of_their_own_are_read(home, arm):
    q, (x,) = home.put(draw(3, 6)), leaves(home, draw(3, 6, seed=1))
    for _ in range(3):  # the derivative of sgn is a tensor of zeros that has no storage
        for function in (torch.sgn, lambda tau: 0 * tau + torch.sgn(tau).detach()):
            (found,) = torch.autograd.grad((function(arm.rnea(x, q, q)) * x).sum(), x)
            assert torch.equal(found, torch.sgn(arm.rnea(x, q, q)))
    _, slope = torch.func.jvp(lambda at: arm.rnea(at, torch.sgn(at), q), (q,), (q,))
    assert torch.equal(slope, torch.func.jvp(lambda at: arm.rnea(at, q.sgn(), q), (q,), (q,))[1])

    rows = torch.tensor([1], device=q.device)
    picked = torch.nn.functional.embedding(rows, arm.rnea(x, q, q), sparse=True)
    gradients = (torch.autograd.grad(y.sum(), x)[0] for y in (picked, arm.rnea(x, q, q)[1]))
    assert_close(*map(home.get, gradients))


def test_compiled_code_drops_no_tangent(home, arm):
    torch.compiler.reset()
    q = home.put(draw(6))

    class Mass(torch.nn.Module):
        def forward(self, q):
            return arm.crba(q)

    exported = torch.export.export(Mass(), (q,)).module()
    errors = crocket.UnsupportedError, RuntimeError  # older versions refuse it themselves
    with pytest.raises(errors, match=r"forward mode|setup_context"):
        torch.func.jvp(exported, (q,), (q,))
    with pytest.raises(errors, match="forward mode"), torch.autograd.forward_ad.dual_level():
        exported(torch.autograd.forward_ad.make_dual(q, q))


def test_a_table_may_move(home, arm):
    q, scene = home.put(draw(3, 6)), crocket.Scene(OBSTACLES)
    before = [arm.collision_distance(q, scene=scene).env_distance for _ in range(3)]
    table = scene.table(q)
    old = table.data
    table.data = old.clone()
    old.fill_(np.nan)
    assert torch.equal(arm.collision_distance(q, scene=scene).env_distance, before[0])


def test_the_old_vmap_is_refused_with_advice(home, arm):
    with pytest.raises(crocket.UnsupportedError, match=r"torch\.func\.jacrev"):
        torch.autograd.functional.jacobian(arm.crba, home.put(draw(6)), vectorize=True)


def test_compiled_code_takes_two_scenes_and_any_seed(home, arm):
    torch.compiler.reset()
    q, first, second = home.put(draw(3, 6)), crocket.Scene(OBSTACLES), crocket.Scene(OBSTACLES[:1])

    def work(q, seed):
        target = arm.frame_poses(q, frame=TOOL, rotation="quaternion")
        solution = arm.ik_solve(target, frame=TOOL, collision_free=False, random_seed=seed)
        scenes = first, second, second.table(q)
        return solution.q, *(arm.collision_distance(q, scene=s).env_distance for s in scenes)

    compiled = torch.compile(work, fullgraph=True, backend="aot_eager")
    for seed in range(12):
        assert all(map(torch.equal, compiled(q, seed), work(q, seed)))


def test_a_negated_view_is_read_with_its_sign(home, arm):
    q = draw(3, 6)
    arm.crba(home.put(1j * q).imag)
    assert_close(home.get(arm.crba(home.put(1j * q).conj().imag)), arm.crba(-q))


def test_a_warm_call_does_not_stand_in_for_another_kind(home, arm):
    given, scene = draw(3, 6), crocket.Scene(OBSTACLES)
    q, wanted = home.put(given), arm.collision_distance(given, scene=scene, gradient=True)

    def distance(at, scene=scene):
        return arm.collision_distance(at, scene=scene).env_distance

    def in_forward_mode():
        with torch.autograd.forward_ad.dual_level():
            dual = torch.autograd.forward_ad.make_dual(q, torch.ones_like(q))
            return torch.autograd.forward_ad.unpack_dual(distance(dual)).tangent

    def with_autograd():
        leaf = q.clone().requires_grad_()
        return torch.autograd.grad(distance(leaf).sum(), leaf)[0]

    for other_call, result in [
        (in_forward_mode, wanted.env_gradient.sum(1)),
        (with_autograd, wanted.env_gradient),
        (lambda: torch.func.grad(lambda at: distance(at).sum())(q), wanted.env_gradient),
        (lambda: make_fx(lambda at: distance(at))(q.flip(0))(q), wanted.env_distance),
        (lambda: distance(q.T.contiguous().T), wanted.env_distance),
        (lambda: distance(q[:2]), wanted.env_distance[:2]),
        (lambda: distance(q, crocket.Scene()), [np.inf] * 3),
    ]:
        for _ in range(3):
            assert_close(home.get(distance(q)), wanted.env_distance)
        assert_close(home.get(other_call()), result)


def test_a_subclass_of_tensor_runs_at_any_size(home, arm):
    class Tagged(torch.Tensor):
        pass

    for q in (draw(2, 6), draw(5, 6)):
        assert_close(home.get(arm.crba(home.put(q).as_subclass(Tagged))), arm.crba(q))


def test_the_operator_passes_opcheck(home, arm):
    arm.crba(home.put(draw(6)))
    kernel, inputs = arm.kernel("rnea_derivatives"), leaves(home, draw(2, 6), draw(6), draw(2, 6))
    results = torch.library.opcheck(torch.ops.crocket.run, (kernel._key, inputs))
    assert set(results.values()) == {"SUCCESS"}


class Cost(torch.nn.Module):
    def __init__(self, robot, scene):
        super().__init__()
        self.robot, self.scene, self.fused = robot, scene, robot.kernel("rnea+crba")

    def forward(self, q):
        slopes = self.robot.rnea_derivatives(q, q.sin(), [0, 1, 0, 0, 0, 0]).dtau_dq
        distance = self.robot.collision_distance(q, scene=self.scene).env_distance
        free = self.robot.collision_check(q, scene=self.scene)
        jacobian = self.robot.frame_jacobian(q, frame=TOOL).jacobian
        return (
            slopes[:, 1, 2] + distance * free + jacobian[:, 0, 1] + self.fused(q, q, q).M[:, 0, 0]
        )


@pytest.mark.slow
def test_compiled_code_follows_the_batch_and_the_scene(home, arm):
    torch.compiler.reset()
    cost = Cost(arm, crocket.Scene(OBSTACLES))
    compiled = torch.compile(cost, fullgraph=True, dynamic=True)
    for step, batch in enumerate((5, 9, 9)):
        cost.scene.set(OBSTACLES[step:])
        (q,) = leaves(home, draw(batch, 6))
        with torch._dynamo.config.patch(error_on_recompile=True):
            found, wanted = compiled(q), cost(q)
        assert_close(home.get(found), home.get(wanted))
        gradients = (torch.autograd.grad(value.sum(), q)[0] for value in (found, wanted))
        assert_close(*map(home.get, gradients))


def test_compiled_code_folds_a_number_anew_when_it_changes(home, arm):
    torch.compiler.reset()
    compiled = torch.compile(
        lambda q, a: arm.crba(q, armature=a), fullgraph=True, backend="aot_eager"
    )
    for armature in (0.5, 1.5, 2.5):
        found = home.get(compiled(home.put(draw(6)), armature))
        assert_close(found, arm.crba(draw(6)) + armature * np.eye(6))


def test_an_exported_program_runs_and_differentiates(home, arm):
    cost, (q,) = Cost(arm, crocket.Scene(OBSTACLES)), leaves(home, draw(4, 6))
    exported = torch.export.export(cost, (home.put(draw(4, 6, seed=1)),)).module()
    assert_close(home.get(exported(q)), home.get(cost(q)))
    gradients = (torch.autograd.grad(function(q).sum(), q)[0] for function in (exported, cost))
    assert_close(*map(home.get, gradients))
    cost.scene.set(OBSTACLES[3:4])
    assert_close(home.get(exported(q)), home.get(cost(q)))


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_autocast_widens_the_halves_of_a_layer(home, arm, half):
    torch.compiler.reset()
    x, weight = (home.put(each.astype("float32")) for each in (draw(3, 4), draw(4, 6)))
    rates, scene = home.put(draw(6).astype("float32")), crocket.Scene(OBSTACLES)

    def cost(weight, widen=lambda q: q):
        q = widen(x @ weight)
        distances = (arm.collision_distance(q, scene=s)[0] for s in (scene, scene.table(q)))
        return arm.rnea(q, rates, q, armature=q.abs())[:, 1] + sum(distances)

    def with_gradient(function):
        with torch.autocast(x.device.type, half):
            value = function(weight.requires_grad_())
        assert value.dtype == torch.float32
        return home.get(value), home.get(torch.autograd.grad(value.sum(), weight)[0])

    wanted = with_gradient(lambda weight: cost(weight, torch.Tensor.float))
    for function in (cost, cost, cost, torch.compile(cost, fullgraph=True, backend="aot_eager")):
        value, gradient = with_gradient(function)
        assert np.array_equal(value, wanted[0])
        assert_close(gradient, wanted[1], 4 * torch.finfo(half).eps)  # its terms are summed in half
    with torch.autocast(x.device.type, half):
        assert arm.rnea(rates.to(half), rates.double(), 0).dtype == torch.float64
    with pytest.raises(TypeError, match="not float32 or float64"):
        arm.crba(rates.to(half))


def test_meta_tensors_give_shapes():
    found = load("ur5").frame_jacobian(torch.empty(3, 6, device="meta"), frame=TOOL).jacobian
    assert (found.shape, found.is_meta) == ((3, 6, 6), True)


def run_sharded(processes, *options):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
    launcher += ["--local-addr=127.0.0.1", f"--nproc-per-node={processes}"]
    line = [
        *launcher,
        ROOT / "examples" / "sharded_ik.py",
        ROOT / "robots" / "panda.urdf",
        *options,
    ]
    done = subprocess.run(line, text=True, capture_output=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_two_processes_share_a_batch(tmp_path):
    printed = run_sharded(2, "--device", "cpu", "--targets", "101", "--save", tmp_path / "all.pt")
    assert "2 ranks solved 101 of 101" in printed
    saved = torch.load(tmp_path / "all.pt")
    alone = load("panda").ik_solve(saved["target"], frame="panda_hand_tcp")
    assert torch.equal(saved["q"], alone.q)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")
def test_two_processes_share_a_gpu():
    assert "2 ranks solved 1001 of 1001" in run_sharded(2, "--targets", "1001")
