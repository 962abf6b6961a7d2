"""A traced function never runs a stale kernel, and is not traced again without a reason."""

import enum
import logging
import time
import warnings
from collections import UserDict, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, field
from functools import cache, cached_property, lru_cache, partial, wraps
from types import MappingProxyType, ModuleType, SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

import crocket
from common import ROBOTS, assert_close, draw, load
from crocket import tracing

GAIN = 2.0


@pytest.fixture
def recordings(monkeypatch):
    """Grows whenever a function is traced."""
    made, record = [], tracing.record
    monkeypatch.setattr(tracing, "record", lambda *args: made.append(1) or record(*args))
    return made


@dataclass
class Settings:
    gain: float = 2.0
    weights: list = field(default_factory=lambda: [np.ones(6)])
    offset = 1.0

    @property
    def doubled(self):
        return 2 * self.gain

    @cached_property
    def lazy(self):
        return 5.0

    def __call__(self, robot, x):
        return x * self.weights[0] + self.offset


class Slotted:
    __slots__ = ("gain",)


class Fixed(NamedTuple):
    gain: float

    def scaled(self, x):
        return x * self.gain * GAIN


def set_gain():
    globals()["GAIN"] += 1


def cases():
    """Each is a function, and a change to what it gives."""
    yield "a global", (lambda r, x: GAIN * x), set_gain
    yield "a global in inner code", (lambda r, x: np.stack([GAIN * y for y in x])), set_gain
    fixed = Fixed(3.0)
    yield "a method of a tuple", (lambda r, x: fixed.scaled(x)), set_gain
    yield "a class", (lambda r, x: Fixed(3.0).scaled(x)), set_gain
    inner = crocket.trace(lambda r, x: GAIN * x)
    yield "a traced function", (lambda r, x: inner(r, x)), set_gain

    gain = 2.0

    def rebind():
        nonlocal gain
        gain += 1

    yield "a variable", (lambda r, x: gain * x), rebind

    def helper(x, scale=2.0, *, shift=1.0):
        return x * scale + shift

    through = lambda r, x: helper(x)  # noqa: E731
    yield "a default", through, lambda: setattr(helper, "__defaults__", (3.0,))
    yield "a keyword's default", through, lambda: helper.__kwdefaults__.update(shift=4.0)
    other = (lambda x, scale, *, shift: x - scale).__code__
    yield "code", through, lambda: setattr(helper, "__code__", other)

    array, table, queue = np.ones(12), {"a": {"b": [1.0]}}, deque([1.0])
    view, get = array[::2], table.get
    yield "an array under a view", (lambda r, x: x * view), lambda: array.fill(3)
    yield (
        "nested containers",
        (lambda r, x: x * sum(table["a"]["b"])),
        lambda: table["a"]["b"].append(2.0),
    )
    yield "a bound method", (lambda r, x: x * get("c", 1.0)), lambda: table.update(c=5.0)
    yield "a deque", (lambda r, x: x * queue[-1]), lambda: queue.append(2.0)

    own, space, slotted, module = (
        Settings(),
        SimpleNamespace(gain=1.0),
        Slotted(),
        ModuleType("mine"),
    )
    slotted.gain = module.gain = 1.0
    for name, holder in (
        ("object", own),
        ("namespace", space),
        ("slot", slotted),
        ("module", module),
    ):
        yield name, (lambda r, x, h=holder: x * h.gain), partial(setattr, holder, "gain", 7.0)
    yield "a property", (lambda r, x: x * own.doubled), lambda: setattr(own, "gain", 8.0)
    yield (
        "getattr",
        (lambda r, x: x * getattr(space, "GAIN".lower())),
        lambda: setattr(space, "gain", 9),
    )
    yield "all fields", (lambda r, x: x * astuple(own)[0]), lambda: setattr(own, "gain", 9.0)
    yield "a callable object", own, lambda: own.weights[0].fill(2)
    yield (
        "a class's attribute",
        own.__call__,
        lambda: setattr(Settings, "offset", Settings.offset + 1),
    )
    yield "an attribute that hides it", own.__call__, lambda: setattr(own, "offset", -3.0)
    bound = partial(lambda r, x, gain: x * gain, gain=2.0)
    yield "a partial", bound, lambda: bound.keywords.update(gain=3.0)
    wrapper = wraps(np.sin)(lambda x: GAIN * np.sin(x))
    yield "a wrapper of NumPy's function", (lambda r, x: wrapper(x)), set_gain
    polynomial, wrapped, shown = np.poly1d([1.0, 2]), UserDict(a=1.0), MappingProxyType(table)
    yield "NumPy's object", (lambda r, x: x * polynomial(1)), lambda: polynomial.coeffs.fill(3)
    yield "a library's container", (lambda r, x: x * wrapped["a"]), lambda: wrapped.update(a=2)
    yield "a proxy", (lambda r, x: x * shown["c"]), lambda: table.update(c=6.0)
    side = enum.Enum("Side", {"LEFT": [1.0]})
    yield "an enum", (lambda r, x: x * side.LEFT.value[0]), lambda: side.LEFT.value.insert(0, 2)
    reloaded, newer = Settings(), type("Settings", (Settings,), {"offset": 99.0})
    yield "a reloaded class", reloaded.__call__, lambda: setattr(reloaded, "__class__", newer)

    def matching(r, x):
        match own:
            case Settings(gain):
                return x * gain

    yield "a pattern", matching, lambda: setattr(own, "gain", 10.0)
    for name, decorate in ("a cache", cache), ("a bounded cache", lru_cache):
        (kept := decorate(lambda n: np.full(n, GAIN)))(6)
        yield name, (lambda r, x, f=kept: x * f(6)), lambda f=kept: f(6).fill(-1)
        yield name, (lambda r, x, f=kept: x * f(6)), kept.cache_clear
    turn = pytest.importorskip("scipy.spatial.transform").Rotation.from_rotvec([[0, 0, 1.0]])
    yield (
        "SciPy's Rotation",
        (lambda r, x: turn.as_matrix()[0] @ x[:3]),
        lambda: turn.__setitem__(0, turn[0].inv()),
    )


def test_a_change_is_seen_and_nothing_else_traces_again(recordings):
    robot, x = load("ur5"), draw(6)
    for name, function, change in cases():
        traced, before = crocket.trace(function), function(robot, x)
        recordings.clear()
        for _ in range(3):
            assert_close(traced(robot, x), before)
        assert len(recordings) == 1, name
        change()
        assert not np.allclose(function(robot, x), before), name
        assert_close(traced(robot, x), function(robot, x))


def test_what_the_function_does_not_read_may_change(recordings):
    own = SimpleNamespace(gain=2.0, clock=0)
    traced = crocket.trace(lambda r, x: x * own.gain * r.upper)
    for own.clock in range(3):
        traced(load("ur5"), draw(6))
    assert len(recordings) == 1


@dataclass(frozen=True)
class Gains:
    weights: np.ndarray
    dtype: type = float


def test_equal_constants_and_logging_trace_nothing_again(recordings):
    own, fixed, log = SimpleNamespace(), Fixed(2.0), logging.getLogger("mine")

    @crocket.trace(static="mask")
    def function(r, x, mask, gains, scale):
        log.debug("tracing %s", x)
        return scale(x[mask] * gains.weights * own.dt * own.time[0])

    for _ in range(3):
        own.dt, own.time = float("0.01"), np.ones(1)
        function(load("ur5"), draw(6), np.arange(2), Gains(np.ones(2)), fixed.scaled)
    assert len(recordings) == 1


def test_a_method_is_not_traced_again_for_what_other_methods_do(recordings):
    torch = pytest.importorskip("torch")

    class Controller(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer, self.calls, self.uses_extra, self.extra = torch.nn.Linear(6, 6), 0, 0, 1.0
            self.register_buffer("weights", torch.ones(6))
            self.cost = crocket.trace(self._cost)

        def _cost(self, r, x):
            return x * self.weights + (self._extra() if self.uses_extra else 0)

        def _extra(self):
            return self.extra

        def forward(self, x):
            self.calls += 1
            self.layer.weight.data.normal_()
            return self.cost(load("ur5"), x)

    own, x = Controller(), draw(6)
    for _ in range(5):
        assert_close(own(x), x)
    assert len(recordings) == 2
    own.weights.data *= 2
    assert_close(own(x), 2 * x)
    for own.uses_extra, own.extra in (1, 1.0), (1, 2.0), (1, 3.0), (0, 3.0), (1, 4.0), (1, 5.0):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of so many changes
            assert_close(own(x), 2 * x + own.uses_extra * own.extra)


def test_an_argument_with_the_name_of_its_function_is_watched():
    @crocket.trace
    def gain(r, x, gain):
        return x * gain.gain

    own = Settings()
    for own.gain in 1.0, 2.0:
        assert_close(gain(load("ur5"), draw(6), own), own.gain * draw(6))


def test_a_static_argument_and_the_robot_are_watched_too():
    robot, own, x = crocket.Robot(ROBOTS / "ur5.urdf"), Settings(), draw(6)
    traced = crocket.trace(lambda r, x, own: x * own.gain * own.lazy + r.home)
    for own.gain, robot.home in (1.0, 0.0), (2.0, 0.0), (2.0, 1.0):
        assert_close(traced(robot, x, own), x * own.gain * 5 + robot.home)


def hidden_cases():
    rng, numbers = np.random.default_rng(0), iter(range(99))
    yield lambda r, x: x + rng.random()
    yield lambda r, x: x + np.random.rand()
    yield lambda r, x, draw=np.random.rand: x + draw()
    yield lambda r, x: x + next(numbers)
    yield lambda r, x: x + time.perf_counter()
    yield lambda r, x, new=np.random.default_rng: x + new().normal()
    stamp = np.frompyfunc(lambda _: next(numbers), 1, 1)
    yield lambda r, x: x + stamp(0)
    turns = pytest.importorskip("scipy.spatial.transform")
    yield lambda r, x: x + turns.Rotation.random().magnitude()
    torch = pytest.importorskip("torch")
    yield lambda r, x: x + torch.rand(6)


def test_hidden_state_is_never_trusted():
    for function in hidden_cases():
        traced = crocket.trace(function)
        with pytest.warns(crocket.CrocketWarning, match="traced again at every call"):
            first = traced(load("ur5"), draw(6))
        assert (traced(load("ur5"), draw(6)) != first).all()


def test_a_file_is_read_again(tmp_path):
    traced = crocket.trace(lambda r, x, path: x * float(path.read_text()))
    path = tmp_path / "gain"
    with pytest.warns(crocket.CrocketWarning, match="whether path has changed"):
        for gain in 2, 3:
            path.write_text(str(gain))
            assert_close(traced(load("ur5"), draw(6), path), gain * draw(6))


def test_new_constants_at_every_call_draw_a_warning():
    traced = crocket.trace(lambda r, x, own: x * own.gain)
    with pytest.warns(crocket.CrocketWarning, match="constant arguments"):
        for _ in range(tracing.MOST_KEPT + 1):
            traced(load("ur5"), draw(1), SimpleNamespace(gain=1.0))


def test_a_value_that_keeps_changing_is_named():
    traced = crocket.trace(lambda r, x: GAIN * x)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(20):
            set_gain()
            assert_close(traced(load("ur5"), draw(6)), GAIN * draw(6))
    assert [("because GAIN changes" in str(each.message)) for each in caught] == [True]


def test_a_gradient_is_that_of_the_call_and_compiled_code_follows_changes():
    torch = pytest.importorskip("torch")
    robot, x = load("ur5"), torch.tensor(draw(6), requires_grad=True)
    traced, then = crocket.trace(lambda r, x: GAIN * x), GAIN
    compiled = torch.compile(lambda x: traced(robot, x + 1) - 1, backend="eager")
    y, _ = traced(robot, x), compiled(x)
    set_gain()
    y.sum().backward()
    assert x.grad.tolist() == [then] * 6
    assert torch.equal(compiled(x), GAIN * (x + 1) - 1)


def test_threads_trace_side_by_side():
    robot, q = load("ur5"), draw(6)
    traced = crocket.trace(lambda r, q, n: sum(r.rnea(q, i, 0) for i in range(n)), static="n")
    with ThreadPoolExecutor(4) as pool:
        for n, found in enumerate(pool.map(lambda n: traced(robot, q, n), range(1, 9)), 1):
            assert_close(found, traced.__wrapped__(robot, q, n))
