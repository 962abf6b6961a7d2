"""PyTorch's tensors. A call that nothing records launches at once; the others go through the
operator crocket::run, with its derivatives and its rule for vmap."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.weak import TensorWeakRef

from crocket._bindings.kernel import NativeKernel, kernel_with_key
from crocket._bindings.ports import SCENE, Shape
from crocket._dispatch.launch import EagerFramework, Signature, token
from crocket._dispatch.operands import batch_shape, conformed, precision_of, with_mapped_axis_first
from crocket._dispatch.plan import Plan
from crocket._dispatch.scene_state import SceneState
from crocket._dispatch.scene_tables import Home, LiveTable, home_at, is_live, lock
from crocket._dispatch.strides import dense_strides
from crocket._frameworks.torch_internals import for_this_version
from crocket.errors import UnsupportedError

_PLAIN_TYPES = frozenset((Tensor, torch.nn.Parameter))
_HALVES = frozenset((torch.float16, torch.bfloat16))

internals = for_this_version()


class Torch(EagerFramework):
    name = "PyTorch tensors"
    address: Any = staticmethod(Tensor.data_ptr)

    @property
    def stream(self) -> Any:
        return internals.stream

    def run(self, kernel: NativeKernel, values: Sequence[Any], lead: Tensor) -> Sequence[Tensor]:
        if is_autocasting(lead):
            lead, *values = widened([lead, *values])
        if _is_intercepted(values, lead):
            checked = conformed(self, kernel, values, lead, _table_for_call)
            if not _is_making_program(values):
                return _apply_transformable(kernel, *_with_scene_as_it_is(kernel, checked))
            kernel.lifetime.keep()
            return _apply_transformable(kernel, *checked)
        plan, operands = self.planned(kernel, values, lead)  # autograd sees any conversion
        if _is_recorded(kernel, values):
            return _apply_eager((kernel, plan), *_with_scene_as_it_is(kernel, operands))
        return self.execute(kernel, plan, operands)

    def is_plain(self, kernel: NativeKernel, values: Sequence[Any], lead: Tensor) -> bool:
        return not _is_intercepted(values, lead) and not _is_recorded(kernel, values)

    def probes(self, device: int | None) -> Sequence[Callable[[], object]]:
        return internals.probes if device is None else (*internals.probes, internals.current_device)

    def guard(self, array: Tensor) -> Callable[[object], bool]:
        return internals.guard(array)

    def table_to_show(self, scene: SceneState, like: Tensor) -> Any:
        return super().table_to_show(scene, widened([like])[0] if is_autocasting(like) else like)

    def owns(self, value: object) -> bool:
        return isinstance(value, Tensor)

    def device(self, array: Tensor) -> str:
        return str(array.device)

    def dtype(self, array: Tensor) -> str:
        return str(array.dtype).removeprefix("torch.")

    def place(self, array: Tensor) -> Hashable:
        return array.dtype, array.device

    def convert(self, values: np.ndarray[Any, Any], lead: Tensor) -> Tensor:
        dtype = getattr(torch, values.dtype.name)
        if any(values.strides) or not values.size:
            listed = torch.tensor(values.tolist(), dtype=dtype, device=lead.device)
            return listed.reshape(values.shape)
        return torch.full(values.shape, values.item(0), dtype=dtype, device=lead.device)

    def spread(self, array: Tensor, shape: Shape) -> Tensor:
        return array.expand(shape)

    def cast(self, array: Tensor, dtype: str) -> Tensor:
        return array.to(getattr(torch, dtype))

    def lasting(self, values: np.ndarray[Any, Any], lead: Tensor) -> Tensor:
        if lead.is_cpu:  # PyTorch's own copy has threads, which hang in a forked child
            return self.wrapping(values.copy(), lead)
        device = lead.device
        return internals.plainly(lambda: torch.from_numpy(values).to(device), lead)

    def wrapping(self, values: np.ndarray[Any, Any], lead: Tensor) -> Tensor:
        return internals.plainly(lambda: torch.from_numpy(values), lead)

    def is_on_device(self, array: Tensor) -> bool:
        return not array.is_cpu

    def overwrite(self, table: Tensor, first: int, rows: np.ndarray[Any, Any]) -> None:
        def write() -> None:
            part = table.detach()[first : first + len(rows)]
            if table.is_cpu:
                part.numpy()[...] = rows
                torch.autograd.graph.increment_version(table)
            else:
                part.copy_(torch.from_numpy(rows))

        internals.plainly(write, table)

    def alias(self, table: Tensor) -> Tensor:
        return internals.plainly(table.detach, table)

    def read_only(self, table: Tensor) -> Tensor:
        return table

    def edit_detector(self, table: Tensor) -> Callable[[], bool]:
        return internals.edit_detector(table)

    def wait_for_device(self, table: Tensor) -> None:
        if not table.is_meta:
            super().wait_for_device(table)

    def synchronize(self, device: int) -> None:
        torch.cuda.synchronize(device)

    def signature(self, values: Sequence[Any]) -> Signature:
        return tuple(
            [
                (v.shape, v.stride(), v.dtype, v.device, _is_addressable(v))
                if isinstance(v, Tensor)
                else token(v)
                for v in values
            ]
        )

    def strides(self, array: Tensor) -> Shape | None:
        return array.stride() if _is_addressable(array) else None

    def dense(self, array: Tensor, shape: Shape, is_transposed: bool) -> Tensor:
        strides = self.blueprint(shape, is_transposed, self.dtype(array))[1]
        copy = torch.empty_strided(shape, strides, dtype=array.dtype, device=array.device)
        return copy.copy_(array)

    def blueprint(self, shape: Shape, is_transposed: bool, dtype: str) -> Any:
        strides = dense_strides(shape)
        if is_transposed:
            strides = (*strides[:-2], 1, shape[-2])
        if dtype == "bool":
            strides = tuple(4 * stride for stride in strides)
        return shape, strides, getattr(torch, dtype)

    def allocate(self, blueprints: Sequence[Any], device: int | None) -> list[Tensor]:
        if device is not None and device != internals.current_device():
            with torch.cuda.device(device):
                return self.allocate(blueprints, device)
        return [self.allocator(blueprint, device)() for blueprint in blueprints]

    def allocator(self, blueprint: Any, device: int | None) -> Callable[[], Tensor]:
        if device is not None and device != internals.current_device():
            return super().allocator(blueprint, device)
        shape, strides, dtype = blueprint
        if dtype is not torch.bool:
            return internals.allocator(shape, strides, dtype, device is not None)
        whole = internals.allocator((*shape, 4), (*strides, 1), dtype, device is not None)
        return lambda: internals.reinterpreted(whole(), shape, strides)

    def ordinal(self, array: Tensor) -> int | None:
        if not array.is_cpu and (not array.is_cuda or torch.version.hip):
            raise TypeError(f"crocket runs on the CPU and on NVIDIA's GPUs, not on {array.device}")
        return array.get_device() if array.is_cuda else None

    def is_capturing(self, device: int) -> bool:
        with torch.cuda.device(device):
            return torch.cuda.is_current_stream_capturing()


framework = Torch()


def is_autocasting(lead: Tensor) -> bool:
    return torch.is_autocast_enabled("cuda" if lead.is_cuda else "cpu")


def widened(values: Sequence[Any]) -> list[Any]:
    """For autocast: tensors of 16 bits take the precision of the others, or else float32."""
    dtypes = [value.dtype for value in values if isinstance(value, Tensor)]
    wide = torch.float64 if torch.float64 in dtypes else torch.float32
    return [v.to(wide) if isinstance(v, Tensor) and v.dtype in _HALVES else v for v in values]


def _table_for_call(home: Home) -> Any:
    """A program must follow the Scene, and so reads the table that changes in place."""
    return home.live().table if _is_making_program(()) else home.table()


def _with_scene_as_it_is(kernel: NativeKernel, operands: Sequence[Tensor]) -> Sequence[Tensor]:
    """For a derivative that is taken later, when a live table may have changed."""
    if not kernel.has_scene or not kernel.has_real_output:
        return operands
    table = operands[place := kernel.places[SCENE]]
    if internals.has_storage(table) and not is_live(table.data_ptr()):
        return operands
    with lock:
        home = home_at(table.data_ptr()) if internals.has_storage(table) else None
        is_large = home and home.store.asset_rows and not table.requires_grad
        live = home.live() if home and is_large and not home.is_edited() else None
        kept = _borrowed(live) if live and table is live.table else table.clone()
        return [*operands[:place], kept, *operands[place + 1 :]]


class _Borrower:
    """A live table under another name. If autograd still has that when the table is about to
    change, it moves to a copy."""

    def __init__(self, alias: Tensor) -> None:
        self.alias = TensorWeakRef(alias)

    def __call__(self) -> None:
        if (alias := self.alias()) is not None:
            internals.plainly(lambda: setattr(alias, "data", alias.clone()), alias)


def _borrowed(live: LiveTable) -> Tensor:
    known = live.on_next_write
    alias: Tensor | None = known.alias() if isinstance(known, _Borrower) else None
    if alias is None:
        alias = internals.plainly(lambda: live.table.data, live.table)  # with its own versions
        live.on_next_write = _Borrower(alias)
    return alias


def _is_addressable(tensor: Tensor) -> bool:
    """A negated view is not; nor are autograd's zeros and what a finished transform has left, which
    have no memory of their own."""
    return (
        internals.has_storage(tensor)
        and not tensor.is_neg()
        and not internals.is_zeros_without_memory(tensor)
    )


def _is_making_program(values: Sequence[Any]) -> bool:
    """Whether something may be recording the call, to run it again later."""
    for value in values:
        if type(value) not in _PLAIN_TYPES and value is not None and isinstance(value, Tensor):
            return True
    return internals.is_tracing()


def _is_intercepted(values: Sequence[Any], lead: Tensor) -> bool:
    return _is_making_program(values) or internals.may_transform() or lead.is_meta


def _is_recorded(kernel: NativeKernel, values: Sequence[Any]) -> bool:
    if not kernel.has_real_output:
        return False
    if torch.is_grad_enabled():
        for value in values:
            if type(value) in _PLAIN_TYPES and value.requires_grad:
                return True
    return internals.has_dual_level()


@torch.library.custom_op(
    "crocket::run", mutates_args=(), schema="(str key, Tensor[] operands) -> Tensor[]"
)
def _operator(key: str, operands: list[Tensor]) -> list[Tensor]:
    kernel = kernel_with_key(key)
    if kernel.has_real_output and internals.would_lose_tangents():  # PyTorch would give zeros
        raise UnsupportedError(
            f"{kernel.name} has no derivative in forward mode in a program that is already "
            "compiled or exported; use reverse mode, or compile the function that calls jvp"
        )
    return list(EagerFramework.run(framework, kernel, operands, operands[0]))


@_operator.register_fake
def _outputs_like(key: str, operands: list[Tensor]) -> list[Tensor]:
    kernel = kernel_with_key(key)
    batch, precision = batch_shape(kernel, operands), precision_of(framework, kernel, operands)
    return [
        operands[0].new_empty_strided(shape, strides, dtype=dtype)
        for shape, strides, dtype in framework.blueprints(kernel, batch, precision)
    ]


def _remember(context: Any, kernel: NativeKernel, operands: Sequence[Tensor]) -> None:
    context.kernel = kernel
    context.set_materialize_grads(False)
    context.save_for_backward(*operands)
    context.save_for_forward(*operands)


def _refuse_old_vmap(tensors: Sequence[Tensor | None]) -> None:
    if any(t is not None and internals.is_of_old_vmap(t) for t in tensors):
        raise UnsupportedError(
            "vectorize=True and is_grads_batched=True cannot batch an operator that is written in "
            "Python; use torch.func.jacrev, jacfwd or vmap"
        )


def _strided(tensor: Tensor) -> Tensor:
    return tensor if tensor.layout is torch.strided else tensor.to_dense()


def _gradients(context: Any, grads: Sequence[Any], wanted: Sequence[bool]) -> list[Tensor | None]:
    kernel, operands = context.kernel, context.saved_tensors
    of = [place for place, grad in enumerate(grads) if grad is not None]
    wrt = [place for place, is_wanted in enumerate(wanted) if is_wanted]
    _refuse_old_vmap(grads)
    gradients: list[Tensor | None] = [None] * len(operands)
    if of:
        given = [*operands, *(_strided(grads[place]) for place in of)]
        found = framework.run(kernel.derivative("reverse", of, wrt), given, operands[0])
        for place, gradient in zip(wrt, found, strict=True):
            gradients[place] = gradient.sum_to_size(operands[place].shape)
    return gradients


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def backward(context: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        return None, *_gradients(context, grads, context.needs_input_grad[1:])

    @staticmethod
    def jvp(context: Any, *tangents: Tensor | None) -> tuple[Tensor | None, ...]:
        kernel, operands, tangents = context.kernel, context.saved_tensors, tangents[1:]
        _refuse_old_vmap(tangents)
        of = [place for place, port in enumerate(kernel.outputs) if port.is_real]
        wrt = [place for place, tangent in enumerate(tangents) if tangent is not None]
        given = [*operands, *(tangents[place] for place in wrt)]
        found = (
            framework.run(kernel.derivative("forward", of, wrt), given, operands[0]) if of else ()
        )
        return tuple(map(dict(zip(of, found, strict=True)).get, range(len(kernel.outputs))))


class _Eager(_Differentiable):
    """Without setup_context, which would double the time of a call."""

    @staticmethod
    def forward(context: Any, known: tuple[NativeKernel, Plan], *operands: Tensor) -> Any:
        kernel, plan = known
        _remember(context, kernel, operands)
        return tuple(framework.execute(kernel, plan, operands))


class _Transformable(_Differentiable):
    @staticmethod
    def forward(kernel: NativeKernel, *operands: Tensor) -> tuple[Tensor, ...]:
        with internals.giving_tangents():
            return tuple(_operator(kernel.key, list(operands)))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], _: object) -> None:
        _remember(context, inputs[0], inputs[1:])

    @staticmethod
    def vmap(info: Any, axes: Sequence[int | None], kernel: NativeKernel, *operands: Tensor) -> Any:
        mapped = with_mapped_axis_first(kernel, operands, axes[1:], Tensor.movedim)
        outputs = tuple(framework.run(kernel, mapped, mapped[0]))
        return outputs, (0,) * len(outputs)


_apply_eager: Callable[..., Sequence[Tensor]] = _Eager.apply
_apply_transformable: Callable[..., Sequence[Tensor]] = _Transformable.apply

# For graphs that hold the bare operator, as those of torch.export do.
_operator.register_autograd(
    lambda context, grads: (None, _gradients(context, grads, context.needs_input_grad[1])),
    setup_context=lambda ctx, inputs, output: _remember(ctx, kernel_with_key(inputs[0]), inputs[1]),
)
