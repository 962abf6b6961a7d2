"""One algorithm, folded for one robot."""

import weakref
from collections.abc import Mapping, Sequence
from ctypes import byref, c_void_p
from typing import Any

from crocket._frameworks import choose, is_compiling
from crocket._library import decoded, encoded, lib, listed, warn
from crocket._lifetimes import Lifetime
from crocket._model import Model, digest
from crocket._ports import Port, port_of, with_row_counts, with_scene_names
from crocket._settings import Settings, settings_in_c, unknown_keyword
from crocket._shortcuts import Shortcuts
from crocket.errors import UnsupportedError
from crocket.results import tuple_type

# Settings about how a kernel runs or what it keeps, which do not carry over to its derivatives.
_NOT_INHERITED = {"as", "only", "formulation", "tier", "threads", "problems", "staging"}

_by_key: "weakref.WeakValueDictionary[str, Kernel]" = weakref.WeakValueDictionary()


class Kernel:
    """What `Robot.kernel` gives. Call it with its inputs, by position or by name; `scene_index`
    goes only by name."""

    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    operations: int
    """For each problem. A fused multiply-add is one, and a loop's body counts once."""

    def __init__(self, model: Model, algorithm: str, settings: Settings) -> None:
        handle = c_void_p()
        with settings_in_c(settings) as in_c:
            lib.crocket_kernel_create(model.handle, encoded(algorithm), byref(in_c), byref(handle))
        self._lifetime = Lifetime(self, handle, model)
        info = lib.crocket_kernel_describe(handle).contents
        self.name, self.operations = decoded(info.name), info.operations

        described = listed(lib.crocket_kernel_port, handle)
        ports = with_scene_names([port_of(port, algorithm, settings) for port in described])
        inputs = [port for port in ports if port.kind != "output"]
        self.inputs, self.outputs = tuple(inputs), tuple(ports[len(inputs) :])

        self._handle, self._recipe = handle, (model, algorithm, settings)
        self._key = digest(model.key, algorithm, settings)
        self._operands = with_row_counts(inputs)
        self._places = {port.name: place for place, port in enumerate(self._operands)}
        self._has_scene = "scene_index" in self._places and "scene rows" in self._places
        self._not_positional = [
            place
            for place, port in enumerate(self._operands)
            if port.is_row_count or (self._has_scene and port.name == "scene_index")
        ]
        self._has_real_output = any(port.is_real for port in self.outputs)
        self._gives_tuple = len(self.outputs) > 1 or "only" in dict(settings)
        self._result = tuple_type(tuple(port.name for port in self.outputs))
        self._derivatives: dict[object, Kernel] = {}
        self._plans: dict[object, Any] = {}
        self._shortcuts = Shortcuts(holds_kernels=False)
        self._was_called = False
        self._prepared: set[object] = set()
        for warning in listed(lib.crocket_kernel_warning, handle):
            warn(decoded(warning))

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        """A lone output as it is; several, or those of `only`, as a named tuple."""
        if is_compiling():
            from crocket._torch_compile import call_kernel

            return call_kernel(self._key, inputs, named)
        for shortcut in self._shortcuts.newest_first:
            if (result := shortcut(inputs, named)) is not None:
                return result
        result = self._run(inputs, named)
        self._shortcuts.note_miss(self, inputs, named, named)
        return result

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{port.name}{list(port.shape) or ''}" for port in ports)
            for ports in (self.inputs, self.outputs)
        )
        return f"<crocket.Kernel {self.name}({inputs}) -> {outputs}>"

    def __reduce__(self) -> tuple[object, ...]:
        return kernel_for, self._recipe

    def _run(self, inputs: Sequence[Any], named: Mapping[str, Any]) -> Any:
        if named or self._not_positional or len(inputs) != len(self.inputs):
            inputs = self._in_order(inputs, named)
        framework, lead = choose(inputs)
        outputs = framework.run(self, inputs, lead)
        return tuple.__new__(self._result, outputs) if self._gives_tuple else outputs[0]

    def _in_order(self, inputs: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
        """A value for each operand, or None."""
        most = len(self._operands) - len(self._not_positional)
        if len(inputs) > most:
            raise TypeError(f"{self!r} has {most} inputs, and got {len(inputs)}")
        values = [*inputs, *[None] * (most - len(inputs))]
        for place in self._not_positional:
            values.insert(place, None)
        for name, value in named.items():
            if name not in self._places:
                raise unknown_keyword(self.name, name, (port.name for port in self.inputs))
            if values[self._places[name]] is not None:
                raise TypeError(f"{self.name} got {name} twice")
            values[self._places[name]] = value
        return values

    def _derivative(self, mode: str, of: Sequence[int], wrt: Sequence[int]) -> "Kernel":
        """By places among the outputs and the operands. Its further operands and its outputs are
        in the same order."""
        wanted = (mode, tuple(of), tuple(wrt))
        if wanted not in self._derivatives:
            model, algorithm, settings = self._recipe
            if "derivative" in dict(settings):
                raise UnsupportedError(f"{algorithm} has no second derivative")
            for port in (self._operands[place] for place in wrt):
                if not port.is_batched:
                    raise UnsupportedError(f"{algorithm} has no derivative by {port.name}")
            outputs = tuple(self.outputs[place].name for place in of)
            if "free_fraction" in outputs:  # it moves in steps, so its derivative is always zero
                raise UnsupportedError(
                    f"{algorithm} has no derivative of free_fraction; detach its inputs, or "
                    "differentiate collision_distance along the edge"
                )
            inputs = tuple(self._operands[place].name for place in wrt)
            prefix, kept = ("d", outputs) if mode == "forward" else ("grad", inputs)
            only = tuple(f"{prefix}_{name}" for name in kept)
            more = ("derivative", mode), ("of", outputs), ("wrt", inputs), ("only", only)
            inherited = [setting for setting in settings if setting[0] not in _NOT_INHERITED]
            self._derivatives[wanted] = kernel_for(model, algorithm, (*inherited, *more))
        return self._derivatives[wanted]


def kernel_for(model: Model, algorithm: str, settings: Settings) -> Kernel:
    key = digest(model.key, algorithm, settings)
    return _by_key.get(key) or _by_key.setdefault(key, Kernel(model, algorithm, settings))


def kernel_with_key(key: str) -> Kernel:
    if (kernel := _by_key.get(key)) is None:
        raise LookupError(
            "this program was compiled with a kernel that this process does not have; "
            "load the robot, and make the same call once"
        )
    return kernel
