"""Batch axes, strides, dtypes and the errors for wrong ones."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import crocket
from common import TOOL, assert_close, draw, states


def one_by_one(function, *arrays):
    """The reference: every problem alone, in fresh memory."""
    arrays = np.broadcast_arrays(*arrays)
    results = np.zeros(arrays[0].shape)
    for at in np.ndindex(results.shape[:-1]):
        results[at] = function(*(array[at].copy() for array in arrays))
    return results


@pytest.mark.parametrize(
    "batches",
    [
        [(), (), ()],
        [(5,), (5,), (5,)],
        [(2, 3, 4), (2, 3, 4), (2, 3, 4)],
        [(5,), (), (1,)],
        [(1,), (1, 1), ()],
        [(2, 1), (3,), (4, 1, 1)],
        [(0,), (), (0,)],
        [(3, 0), (3, 1), ()],
    ],
    ids=str,
)
def test_batch_axes_broadcast(home, arm, batches):
    arrays = [draw(*batch, 6, seed=seed) for seed, batch in enumerate(batches)]
    for _ in range(2):  # the second call finds the first one's plan
        tau = arm.rnea(*map(home.put, arrays))
        assert_close(home.get(tau), one_by_one(arm.rnea, *arrays))


VIEWS = {
    "a slice of a state": ((7, 13), lambda a: a[:, 1:7]),
    "columns": ((6, 7), lambda a: a.T),
    "every other": ((14, 12), lambda a: a[::2, ::2]),
    "axes that do not merge": ((3, 5, 6), lambda a: a[:, :4]),
    "swapped batch axes": ((3, 4, 6), lambda a: a.swapaxes(0, 1)),
    "backwards": ((7, 6), lambda a: a.flip(0, 1) if hasattr(a, "flip") else a[::-1, ::-1]),
}


@pytest.mark.parametrize("view", VIEWS)
def test_views_read_like_copies(home, arm, view):
    shape, viewed = VIEWS[view]
    whole = draw(*shape)
    q, plain = viewed(home.put(whole)), viewed(whole)
    assert_close(home.get(arm.rnea(q, q, q)), one_by_one(arm.rnea, plain, plain, plain))


def test_numpy_oddities_read_like_copies(arm):
    q = draw(4, 6)
    packed = np.zeros(4, [("tag", "u1"), ("q", "f8", 6)])
    packed["q"] = q
    assert_close(arm.crba(packed["q"]), arm.crba(q))
    assert_close(arm.crba(np.broadcast_to(q[:, :1], (4, 6))), arm.crba(np.tile(q[:, :1], 6)))
    with pytest.raises(TypeError, match="q is >f8, not float32 or float64"):
        arm.crba(q.astype(">f8"))


def test_a_matrix_input_may_be_in_either_order(home, arm):
    q, qd, qdd = states(3, 6)
    weights = draw(3, 6, 6)
    options = {"derivative": "reverse", "of": "dtau_dq", "only": "grad_qdd"}
    kernel = arm.kernel("rnea_derivatives", **options)
    slopes = [arm.rnea_derivatives(q, qd, qdd + unit).dtau_dq for unit in np.eye(6)]
    slopes -= arm.rnea_derivatives(q, qd, qdd).dtau_dq  # exact, as it is linear in qdd
    for given in (home.put(weights), home.put(weights.swapaxes(1, 2).copy()).swapaxes(1, 2)):
        gradient = kernel(*map(home.put, (q, qd, qdd)), grad_dtau_dq=given).grad_qdd
        assert_close(home.get(gradient), np.einsum("kbij,bij->bk", slopes, weights))


def test_python_numbers_follow_the_arrays(home, arm):
    q = draw(3, 6).astype(np.float32)
    tau = home.get(arm.rnea([0.5] * 6, home.put(q), (0, 0, 1, 0, 0, 0)))
    assert tau.dtype == np.float32
    assert_close(tau, arm.rnea([0.5] * 6, q.tolist(), np.eye(6)[2]), 1e-5)


def test_one_number_serves_a_whole_input_and_may_change(home, arm):
    q = draw(3, 6)
    for number in (0, 2, 0.5, -1.5):
        wanted = arm.rnea(q, np.full(6, 1.0 * number), np.zeros(6))
        for given in (number, home.put(np.array(1.0 * number))):
            for _ in range(3):
                assert_close(home.get(arm.rnea(home.put(q), given, 0)), wanted)


def test_a_name_gives_no_axis_and_a_list_gives_one(home, arm):
    q = home.put(draw(2, 6))
    for frames, axis in [(TOOL, ()), ([TOOL], (1,))]:
        assert arm.frame_poses(q, frame=frames).shape == (2, *axis, 12)
        assert arm.frame_jacobian(q, frame=frames).jacobian.shape == (2, *axis, 6, 6)
        target = arm.frame_poses(q, frame=frames, rotation="quaternion")
        assert arm.ik_solve(target, frame=frames).pos_err.shape == (2, *axis)
        f_ext = home.put(draw(2, *axis, 6))
        assert arm.rnea(q, q, q, force_frame=frames, f_ext=f_ext).shape == (2, 6)
    both = home.get(arm.frame_poses(q, frame=["forearm_link", TOOL]))
    assert_close(both[:, 1], home.get(arm.frame_poses(q, frame=TOOL)))


def test_wrong_inputs_are_named(home, arm):
    q = home.put(draw(4, 6))
    arm.rnea(q, q, q)
    for wrong, error, message in [
        (q[:, :5], ValueError, r"rnea: qd has the shape \(4, 5\), and needs \(..., 6\)"),
        ([0.5], ValueError, r"rnea: qd has the shape \(1,\)"),
        (q[:3], ValueError, r"do not broadcast: q \(4,\), qd \(3,\), qdd \(4,\)"),
        (home.put(np.zeros(6, np.float32)), TypeError, "q is float64, but qd is float32"),
        (home.put(np.zeros(6, np.float16)), TypeError, "qd is float16, not float32 or float64"),
        (home.put(np.zeros(6, np.int32)), TypeError, "qd is int32, not float32 or float64"),
        (None, TypeError, "rnea needs the input qd"),
        ("fast", TypeError, "qd is a str"),
        ([1j] * 6, TypeError, "qd must hold real numbers"),
        ([[1], [1, 2]], TypeError, "qd cannot be read as an array"),
    ]:
        with pytest.raises(error, match=message):
            arm.rnea(q, wrong, q)
    with pytest.raises(TypeError, match="scene_index is float64, not integer"):
        arm.collision_check(q, scene=crocket.Scene(), scene_index=q[:, 0])


def test_wrong_keywords_are_named(arm):
    q = draw(4, 6)
    for keywords, error, message in [
        ({"armatur": 1}, TypeError, "no option or input 'armatur'; did you mean 'armature'"),
        ({"f_ext": q}, TypeError, "f_ext needs force_frame"),
        ({"force_frame": TOOL}, TypeError, "needs the input f_ext"),
        ({"force_frame": "nose", "f_ext": q}, crocket.BadInputError, "nose"),
        ({"force_frame": TOOL + "\0x", "f_ext": q}, ValueError, "null character"),
        ({"force_frame": []}, ValueError, "empty sequence"),
        ({"armature": [1, 2]}, crocket.BadUsageError, "armature"),
        ({"armature": {}}, TypeError, "armature cannot be of type dict"),
        ({"threads": q}, TypeError, "threads cannot be an array"),
    ]:
        with pytest.raises(error, match=message):
            arm.rnea(q, q, q, **keywords)


def test_frameworks_and_devices_do_not_mix(home, arm):
    torch = pytest.importorskip("torch")
    q = home.put(draw(4, 6))
    arm.rnea(q, q, q)
    if home.name != "torch":
        other, message = torch.zeros(4, 6, dtype=torch.float64), "where this call takes"
    else:
        other, message = q.to("cpu" if home.is_gpu else "meta"), "qd is on (cpu|meta), and an earl"
    with pytest.raises(TypeError, match=message):
        arm.rnea(q, other, q)


def test_threads_share_a_robot(home, arm):
    inputs = [states(size, 6) for size in range(1, 25)]
    with ThreadPoolExecutor(8) as pool:
        given = [list(map(home.put, arrays)) for arrays in inputs]
        home.get(given[-1][-1])  # other threads have other streams
        results = pool.map(lambda arrays: home.get(arm.aba(*arrays)), given)
    for result, arrays in zip(results, inputs, strict=True):
        assert_close(result, arm.aba(*arrays))


def test_a_large_batch_is_right_to_its_end(home, arm):
    q, qd, qdd = states(50001, 6)
    tau = arm.rnea(*map(home.put, (q, qd, qdd)))
    assert_close(home.get(arm.aba(home.put(q), home.put(qd), tau)), qdd)
