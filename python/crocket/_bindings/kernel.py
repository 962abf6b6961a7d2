"""The library's kernel: one algorithm, folded for one robot."""

import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from crocket._bindings.library import decoded, encoded, ffi, lib, listed, precision_in_c, warn
from crocket._bindings.lifetimes import Lifetime
from crocket._bindings.model import Model, digest
from crocket._bindings.ports import SCENE_INDEX, ports_of, with_row_counts
from crocket._bindings.recording import Recording
from crocket._bindings.settings import (
    Settings,
    keyword_of,
    known_settings,
    settings_in_c,
    unknown_keyword,
)
from crocket._bindings.structs import new_array
from crocket.errors import UnsupportedError
from crocket.results import tuple_type

# Settings about how a kernel runs or what it keeps, which do not carry over to its derivatives.
_NOT_INHERITED = {"as", "only", "formulation", "tier", "threads", "problems", "staging"}

Source = str | Recording
"""An algorithm's name, or what a Python function recorded."""

_by_key: "weakref.WeakValueDictionary[str, NativeKernel]" = weakref.WeakValueDictionary()


class NativeKernel:
    """Its *operands* are the arrays that a launch reads: the inputs, and each table's length. A
    *place* is an index into those, or into the outputs."""

    def __init__(self, model: Model, source: Source, settings: Settings, warns: bool) -> None:
        made = ffi.new("crocket_kernel **")
        with settings_in_c(settings) as fields:
            in_c = new_array("crocket_settings", [fields])
            if isinstance(source, str):
                lib.crocket_kernel_create(model.handle, encoded(source), in_c, made)
            else:
                source.make_kernel(model, in_c, made)
        self.handle, self.lifetime = made[0], Lifetime(self, made[0], model)
        self.model, self.source, self.settings = model, source, settings
        self.algorithm = source if isinstance(source, str) else f"{source.name}()"
        """The registry has no rules for a recording, even if it has a built-in one's name."""
        self.key = digest(model.key, source, settings)
        info = lib.crocket_kernel_describe(self.handle)
        self.name, self.operations = decoded(info.name), int(info.operations)

        ports = ports_of(list(listed(lib.crocket_kernel_port, self.handle)), settings)
        inputs = [port for port in ports if port.kind != "output"]
        self.inputs, self.outputs = tuple(inputs), tuple(ports[len(inputs) :])
        self.operands = with_row_counts(inputs)
        self.places = {port.name: place for place, port in enumerate(self.operands)}
        roles = {port.role for port in inputs}
        self.has_scene = roles >= {lib.CROCKET_ROLE_SCENE_TABLE, lib.CROCKET_ROLE_SCENE_INDEX}
        switches = {known.key for known in known_settings().values() if known.excludes_assets}
        self.excludes_assets = not switches.isdisjoint(dict(settings))
        self.excludes_assets |= isinstance(source, Recording) and source.excludes_assets
        self._not_positional = [
            place
            for place, port in enumerate(self.operands)
            if port.is_row_count or (self.has_scene and port.name == SCENE_INDEX)
        ]
        self.has_real_output = any(port.is_real for port in self.outputs)
        self.gives_tuple = len(self.outputs) > 1 or "only" in dict(settings)
        self.result = tuple_type(tuple(port.name for port in self.outputs))
        self._derivatives: dict[object, NativeKernel] = {}
        self._switched: dict[str, NativeKernel] = {}

        # What its calls have worked out so far.
        self.plans: dict[object, Any] = {}
        self.prepared: set[object] = set()
        self.was_called = False
        for warning in listed(lib.crocket_kernel_warning, self.handle) if warns else ():
            warn(decoded(warning))

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{port.name}{list(port.shape) or ''}" for port in ports)
            for ports in (self.inputs, self.outputs)
        )
        return f"<crocket.Kernel {self.name}({inputs}) -> {outputs}>"

    def in_order(self, inputs: Sequence[Any], named: Mapping[str, Any]) -> Sequence[Any]:
        """A value for each operand, or None."""
        if len(inputs) == len(self.operands) and not named and not self._not_positional:
            return inputs
        most = len(self.operands) - len(self._not_positional)
        if len(inputs) > most:
            raise TypeError(f"{self!r} has {most} inputs, and got {len(inputs)}")
        values = [*inputs, *[None] * (most - len(inputs))]
        for place in self._not_positional:
            values.insert(place, None)
        for name, value in named.items():
            if name not in self.places:
                raise unknown_keyword(self.name, name, (port.name for port in self.inputs))
            if values[self.places[name]] is not None:
                raise TypeError(f"{self.name} got {name} twice")
            values[self.places[name]] = value
        return values

    def typical(self, name: str) -> list[float]:
        """The first row that the algorithm suggests for that input, or zeros."""
        port = next(
            p for p in listed(lib.crocket_kernel_port, self.handle) if decoded(p.name) == name
        )
        return list(port.typical.values[0 : port.width]) if port.typical.count else [0] * port.width

    def scratch_bytes(self, precision: str, count: Any) -> Any:
        """The working memory of so many problems on a GPU. `count` may be a compiler's symbol."""
        unit = lib.crocket_kernel_scratch_bytes(self.handle, precision_in_c(precision), 32)
        return unit and (count + 31) // 32 * unit

    def with_switch(self, keyword: str) -> "NativeKernel":
        """For a switch that changes no port, and no warning."""
        if keyword not in self._switched:
            added = (*self.settings, (known_settings()[keyword].key, ""))
            settings = tuple(sorted(added, key=lambda setting: keyword_of(setting[0])))
            found = native_kernel(self.model, self.source, settings, warns=False)
            self._switched.setdefault(keyword, found)
        return self._switched[keyword]

    def derivative(self, mode: str, of: Sequence[int], wrt: Sequence[int]) -> "NativeKernel":
        """By places among the outputs and the operands. Its further operands and its outputs are
        in the same order."""
        wanted = (mode, tuple(of), tuple(wrt))
        if wanted not in self._derivatives:
            self._refuse_lost_derivative(of, wrt)
            outputs = [self.outputs[place].name for place in of]
            inputs = [self.operands[place].name for place in wrt]
            inherited = tuple(item for item in self.settings if item[0] not in _NOT_INHERITED)
            more = _next_derivative(inherited, mode, outputs, inputs)
            found = native_kernel(self.model, self.source, (*inherited, *more), warns=False)
            self._derivatives[wanted] = found
        return self._derivatives[wanted]

    def _refuse_lost_derivative(self, of: Sequence[int], wrt: Sequence[int]) -> None:
        for port in (self.operands[place] for place in wrt):
            if not port.is_batched:
                is_scene = port.role == lib.CROCKET_ROLE_SCENE_TABLE
                hint = "; for poses with gradients, pass `obstacle_poses`" if is_scene else ""
                raise UnsupportedError(f"{self.algorithm} has no derivative by {port.name}{hint}")
        for port in (self.outputs[place] for place in of):
            if port.role == lib.CROCKET_ROLE_STEPWISE:
                raise UnsupportedError(
                    f"{self.algorithm} has no derivative of {port.name}, which moves in steps; "
                    "detach its inputs, or differentiate a distance instead"
                )


def _next_derivative(settings: Settings, mode: str, of: list[str], wrt: list[str]) -> Settings:
    """The settings that add one more, and keep only its outputs."""
    modes = [value for key, value in settings if key == "derivative"]
    order = 1 + sum(len(value) if isinstance(value, tuple) else 1 for value in modes)
    number, label = (str(order), f"{order}:") if order > 1 else ("", "")
    stem, kept = ("d", of) if mode == "forward" else ("grad", wrt)
    return (
        ("derivative", mode),
        ("of", tuple(label + name for name in of)),
        ("wrt", tuple(label + name for name in wrt)),
        ("only", tuple(f"{stem}{number}_{name}" for name in kept)),
    )


def native_kernel(
    model: Model, source: Source, settings: Settings, warns: bool = True
) -> NativeKernel:
    """Equal ones are shared."""
    key = digest(model.key, source, settings)
    return _by_key.get(key) or _by_key.setdefault(key, NativeKernel(model, source, settings, warns))


def kernel_with_key(key: str) -> NativeKernel:
    if (kernel := _by_key.get(key)) is None:
        raise LookupError(
            "this program was compiled with a kernel that this process does not have; "
            "load the robot, and make the same call once"
        )
    return kernel
