"""JAX's arrays. A primitive gives the rules for jvp, transposition and vmap, and is lowered to a
call of the handler in python/xla/."""

import weakref
from collections.abc import Sequence
from functools import cache, partial
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir
from jax.sharding import NamedSharding, PartitionSpec

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.library import decoded, ffi, warn
from crocket._bindings.lifetimes import free_retired
from crocket._bindings.ports import SCENE, SCENE_INDEX, Port, Shape
from crocket._bindings.structs import run_options
from crocket._dispatch.arrays import Arrays
from crocket._dispatch.framework import Framework
from crocket._dispatch.operands import (
    batch_shape,
    check_scene,
    conformed,
    leading_shape,
    precision_of,
    with_mapped_axis_first,
)
from crocket._dispatch.scene_state import SceneState
from crocket._frameworks.jax_handler import RUN_TARGET, handler, wait_for_programs
from crocket._frameworks.jax_scenes import read_table, table_for_call
from crocket.errors import UnsupportedError

# A larger snapshot of a Scene is read in place on the CPU, and so stays until JAX lets go of it.
MOST_BYTES_COPIED = 1 << 20

_warn_at_once = ffi.callback("crocket_warning_handler", lambda message, _: warn(decoded(message)))


class Jax(Framework, Arrays):
    name = "JAX arrays"
    takes_numpy = True

    def run(self, kernel: NativeKernel, values: Sequence[Any], lead: Any) -> Sequence[Any]:
        values = self._with_frozen_as_table(kernel, values)
        return _bind(kernel, conformed(self, kernel, values, lead, table_for_call))

    def _with_frozen_as_table(self, kernel: NativeKernel, values: Sequence[Any]) -> Sequence[Any]:
        scene = values[place := kernel.places[SCENE]] if kernel.has_scene else None
        if not isinstance(scene, SceneState) or not scene._frozen:
            return values
        check_scene(kernel, scene, values[kernel.places[SCENE_INDEX]])
        table = jnp.asarray(scene._frozen.table, precision_of(self, kernel, values))
        return [*values[:place], table, *values[place + 1 :]]

    def leaf_of(self, scene: SceneState) -> Any:
        """Its table, in the widest precision that a call may want."""
        return read_table(scene._home(self, _array_of(self.default_precision())))

    def owns(self, value: object) -> bool:
        return isinstance(value, jax.Array)

    def device(self, array: Any) -> str:
        return ""  # JAX checks them itself

    def dtype(self, array: Any) -> str | None:
        return None if jax.typeof(array).weak_type and array.dtype.kind == "f" else str(array.dtype)

    def convert(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        return jnp.asarray(values)

    def lasting(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        with jax.ensure_compile_time_eval():
            return jnp.array(values)

    def wrapping(self, values: np.ndarray[Any, Any], lead: Any) -> Any:
        if values.nbytes <= MOST_BYTES_COPIED:
            return self.lasting(values, lead)
        with jax.ensure_compile_time_eval():
            return jax.device_put(values, may_alias=True)

    def table_to_show(self, scene: SceneState, like: Any) -> Any:
        if scene._frozen:
            return jnp.asarray(scene._frozen.table, like.dtype)
        return read_table(scene._home(self, like))

    def spread(self, array: Any, shape: Shape) -> Any:
        return jnp.broadcast_to(array, shape)

    def default_precision(self) -> str:
        return str(jax.dtypes.canonicalize_dtype(float))


framework = Jax()


@cache
def _array_of(dtype: str) -> Any:
    return framework.lasting(np.zeros((), dtype), None)


# Each operand has the whole batch or none of it. With `tangent_of`, the kernel is a forward
# derivative, and the primitive is linear in the operands that the derivative added.
_run = Primitive(RUN_TARGET)
_run.multiple_results = True
TangentOf = tuple[NativeKernel, tuple[int, ...], tuple[int, ...]] | None


def _varying_axes(array: Any) -> frozenset[Any]:
    """Those of shard_map. JAX has renamed them."""
    aval = jax.typeof(array)
    return frozenset(aval.manual_axis_type.varying if hasattr(aval, "mat") else aval.vma)


def _made_varying(array: Any, axes: tuple[Any, ...]) -> Any:
    lax: Any = jax.lax
    return lax.pcast(array, axes, to="varying") if hasattr(lax, "pcast") else lax.pvary(array, axes)


def _bind(
    kernel: NativeKernel, operands: Sequence[Any], tangent_of: TangentOf = None
) -> Sequence[Any]:
    batch = batch_shape(kernel, operands)
    varying = frozenset().union(*map(_varying_axes, operands))
    fitted = []
    for port, array in zip(kernel.operands, operands, strict=True):
        leading = leading_shape(port, array)
        if leading and leading != batch:
            is_shared = all(size == 1 for size in leading) and prod(batch) != 1
            shape = port.shape if is_shared else batch + port.shape
            array = array.reshape(shape) if is_shared else jnp.broadcast_to(array, shape)
        if missing := varying - _varying_axes(array):
            array = _made_varying(array, tuple(sorted(missing, key=str)))
        fitted.append(array)
    return _run.bind(*fitted, kernel=kernel, tangent_of=tangent_of)  # type: ignore[no-any-return]


class _Borrowed:
    """A kernel as the program for its eager calls sees it, which JAX's caches hold for long."""

    def __init__(self, kernel: NativeKernel) -> None:
        self._kernel = weakref.ref(kernel)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._kernel(), name)


_eager_programs: "weakref.WeakKeyDictionary[NativeKernel, Any]" = weakref.WeakKeyDictionary()


def _compiled(kernel: NativeKernel) -> Any:
    if (program := _eager_programs.get(kernel)) is None:
        free_retired()
        program = jax.jit(partial(_run.bind, kernel=_Borrowed(kernel), tangent_of=None))
        _eager_programs[kernel] = program
    return program


@_run.def_impl
def _evaluate(*operands: Any, kernel: NativeKernel, tangent_of: TangentOf) -> Any:
    with jax.disable_jit(False), jax.debug_nans(False):  # either would come back here
        return _compiled(kernel)(*operands)


def _precision(kernel: NativeKernel, operands: Sequence[Any]) -> str:
    pairs = zip(kernel.operands, operands, strict=True)
    return next((str(array.dtype) for port, array in pairs if port.dtype is None), "float32")


def _dtypes(kernel: NativeKernel, operands: Sequence[Any]) -> list[Any]:
    return [np.dtype(port.dtype or _precision(kernel, operands)) for port in kernel.outputs]


@_run.def_abstract_eval
def _abstract_outputs(*operands: Any, kernel: NativeKernel, tangent_of: TangentOf) -> list[Any]:
    """They are sharded, and vary among devices, as the first operand with the batch does."""
    batch, pairs = batch_shape(kernel, operands), zip(kernel.operands, operands, strict=True)
    model = next((a for port, a in pairs if leading_shape(port, a) == batch), operands[0])
    spec = PartitionSpec(*model.sharding.spec[: len(batch)])
    sharding = NamedSharding(model.sharding.mesh, spec)
    return [
        model.update(shape=batch + port.shape, dtype=dtype, weak_type=False, sharding=sharding)
        for port, dtype in zip(kernel.outputs, _dtypes(kernel, operands), strict=True)
    ]


def _layout(port: Port, shape: Shape) -> Shape:
    """From major to minor."""
    axes = tuple(range(len(shape)))
    return (*axes[:-2], axes[-1], axes[-2]) if port.is_transposed else axes


def _unregister(key: bytes, handle: Any) -> None:
    wait_for_programs()
    handler.crocket_xla_unregister(key, handle)


def _register(kernel: NativeKernel) -> None:
    if isinstance(kernel, NativeKernel):  # and not borrowed
        kernel.lifetime.keep()
    key, handle = kernel.key.encode(), kernel.handle
    kernel.lifetime.waits["jax"] = partial(_unregister, key, handle)
    callbacks = run_options(None, "float32", warn=_warn_at_once)
    if not handler.crocket_xla_register(key, handle, callbacks):
        raise MemoryError


def _foreign_call(
    *operands: Any, kernel: NativeKernel, tangent_of: TangentOf, is_on_gpu: bool = False
) -> list[Any]:
    """Scratch is one more result, so that XLA allocates it and plans its life."""
    batch, dtypes = batch_shape(kernel, operands), _dtypes(kernel, operands)
    if 0 in batch:  # XLA refuses to capture a call that launches nothing
        return [jnp.zeros(batch + p.shape, d) for p, d in zip(kernel.outputs, dtypes, strict=True)]
    _register(kernel)
    results = [
        jax.ShapeDtypeStruct(batch + port.shape, np.int32 if dtype == np.bool_ else dtype)
        for port, dtype in zip(kernel.outputs, dtypes, strict=True)
    ]
    layouts = [_layout(p, r.shape) for p, r in zip(kernel.outputs, results, strict=True)]
    if is_on_gpu and kernel.scratch_bytes(precision := _precision(kernel, operands), 1):
        size = kernel.scratch_bytes(precision, prod(batch))
        results.append(jax.ShapeDtypeStruct((size,), np.uint8))
        layouts.append((0,))
    inputs = zip(kernel.operands, operands, strict=True)
    call = jax.ffi.ffi_call(
        RUN_TARGET,
        results,
        input_layouts=[_layout(port, array.shape) for port, array in inputs],
        output_layouts=layouts,
    )
    outputs = call(*operands, kernel=kernel.key)[: len(dtypes)]
    return [output.astype(dtype) for output, dtype in zip(outputs, dtypes, strict=True)]


def _jvp(
    operands: Sequence[Any], tangents: Sequence[Any], *, kernel: NativeKernel, tangent_of: TangentOf
) -> tuple[Sequence[Any], list[Any]]:
    outputs = _run.bind(*operands, kernel=kernel, tangent_of=tangent_of)
    of = tuple(place for place, port in enumerate(kernel.outputs) if port.is_real)
    wrt = tuple(place for place, tangent in enumerate(tangents) if not isinstance(tangent, ad.Zero))
    found = [ad.Zero(jax.typeof(output).to_tangent_aval()) for output in outputs]
    if of and wrt:
        given = [*operands, *(tangents[place] for place in wrt)]
        slopes = _bind(kernel.derivative("forward", of, wrt), given, (kernel, of, wrt))
        for place, slope in zip(of, slopes, strict=True):
            found[place] = slope
    return outputs, found


def _transpose(
    grads: Sequence[Any], *operands: Any, kernel: NativeKernel, tangent_of: TangentOf
) -> list[Any]:
    if tangent_of is None:
        raise UnsupportedError(f"{kernel.name} is not linear, so it has no transpose")
    primal, of, wrt = tangent_of
    count = len(primal.operands)
    used = {p: grad for p, grad in zip(of, grads, strict=True) if not isinstance(grad, ad.Zero)}
    wanted = {
        count + i: p for i, p in enumerate(wrt) if ad.is_undefined_primal(operands[count + i])
    }
    found: list[Any] = [None] * len(operands)
    if used:
        reverse = primal.derivative("reverse", list(used), list(wanted.values()))
        gradients = _bind(reverse, [*operands[:count], *used.values()])
        for place, gradient in zip(wanted, gradients, strict=True):
            found[place] = gradient.sum(tuple(range(gradient.ndim - operands[place].aval.ndim)))
    return found


def _in_turn(
    kernel: NativeKernel, operands: Sequence[Any], axes: Sequence[int | None], tangent_of: TangentOf
) -> Any:
    """One launch has one table. JAX maps over even a constant one, in a branch or a loop."""
    mapped = {
        p: jnp.moveaxis(operands[p], axis, 0) for p, axis in enumerate(axes) if axis is not None
    }

    def run_one(own: dict[int, Any]) -> Sequence[Any]:
        return _bind(kernel, [own.get(p, array) for p, array in enumerate(operands)], tangent_of)

    return jax.lax.map(run_one, mapped)


def _vmap(
    operands: Sequence[Any],
    axes: Sequence[int | None],
    *,
    kernel: NativeKernel,
    tangent_of: TangentOf,
) -> tuple[Sequence[Any], list[int]]:
    pairs = zip(kernel.operands, axes, strict=True)
    if any(axis is not None and not port.is_batched for port, axis in pairs):
        return _in_turn(kernel, operands, axes, tangent_of), [0] * len(kernel.outputs)
    mapped = with_mapped_axis_first(kernel, operands, axes, jnp.moveaxis)
    return _bind(kernel, mapped, tangent_of), [0] * len(kernel.outputs)


mlir.register_lowering(_run, mlir.lower_fun(_foreign_call, multiple_results=True))
_on_gpu = mlir.lower_fun(partial(_foreign_call, is_on_gpu=True), multiple_results=True)
mlir.register_lowering(_run, _on_gpu, platform="cuda")
ad.primitive_jvps[_run] = _jvp
ad.primitive_transposes[_run] = _transpose
batching.primitive_batchers[_run] = _vmap
