"""PyTorch's tensors. A call that nothing records launches at once; the others go through the
operator crocket::run, with its derivatives and its rule for vmap."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import forward_ad

from crocket._launch import EagerFramework, dense_strides
from crocket._operands import batch_shape, conformed, first_real, with_mapped_axis_first
from crocket._ports import Shape
from crocket.kernel import Kernel, kernel_with_key

_PLAIN_TYPES = (Tensor, torch.nn.Parameter)

# The public equivalents of these take microseconds.
_raw_stream: Any = getattr(torch._C, "_cuda_getCurrentRawStream", None)
_has_transforms = torch._C._are_functorch_transforms_active
_mode_count = torch._C._len_torch_dispatch_stack
_is_jit_tracing = torch._C._is_tracing


def _is_intercepted(values: Sequence[Any]) -> bool:
    """Whether anything but plain autograd must see the call."""
    for value in values:
        if type(value) not in _PLAIN_TYPES and isinstance(value, Tensor):
            return True
    return bool(_has_transforms() or _mode_count() or _is_jit_tracing())


def _needs_derivative(values: Sequence[Any]) -> bool:
    if torch.is_grad_enabled():
        for value in values:
            if getattr(value, "requires_grad", False):
                return True
    return forward_ad._current_level >= 0


class Torch(EagerFramework):
    name = "PyTorch tensors"

    def run(self, kernel: Kernel, values: Sequence[Any], lead: Tensor) -> Sequence[Tensor]:
        if _is_intercepted(values) or lead.is_meta:
            kernel._keep()
            return _Transformable.apply(kernel, *conformed(self, kernel, values, lead))  # type: ignore
        if _needs_derivative(values):
            return _Eager.apply(kernel, *self.operands(kernel, values, lead)[1])  # type: ignore
        return self._execute(kernel, *self.operands(kernel, values, lead))

    def owns(self, value: object) -> bool:
        return isinstance(value, Tensor)

    def device(self, array: Tensor) -> str:
        return str(array.device)

    def dtype(self, array: Tensor) -> str:
        return str(array.dtype).removeprefix("torch.")

    def has_precision(self, array: Tensor) -> bool:
        return array.dtype is torch.float32 or array.dtype is torch.float64

    def place(self, array: Tensor) -> Hashable:
        return array.dtype, array.device

    def convert(self, values: np.ndarray[Any, Any], lead: Tensor) -> Tensor:
        dtype = getattr(torch, values.dtype.name)
        if values.ndim:
            return torch.tensor(values.tolist(), dtype=dtype, device=lead.device)
        # Filling, unlike copying, can be captured in a graph.
        return torch.full((), values.item(), dtype=dtype, device=lead.device)

    def cast(self, array: Tensor, dtype: str) -> Tensor:
        return array.to(getattr(torch, dtype))

    def lasting(self, values: np.ndarray[Any, Any], lead: Tensor) -> Tensor:
        """An ordinary tensor, under whatever mode or transform it is first needed."""
        with (
            torch.inference_mode(False),
            torch.utils._python_dispatch._disable_current_modes(),
            torch._C._DisableFuncTorch(),
        ):
            return torch.from_numpy(values).to(lead.device, copy=True)

    def overwrite(self, array: Tensor, values: np.ndarray[Any, Any]) -> Tensor:
        return array.copy_(torch.from_numpy(values))

    def signature(self, arrays: Sequence[Tensor]) -> Hashable:
        return tuple([(a.shape, a.stride(), a.dtype, a.device, a.is_neg()) for a in arrays])

    def strides(self, array: Tensor) -> Shape | None:
        return None if array.is_neg() else array.stride()

    def dense(self, array: Tensor, shape: Shape, is_transposed: bool) -> Tensor:
        blueprint = self.blueprint(shape, is_transposed, self.dtype(array), array)
        return self.allocate([blueprint], array)[0].copy_(array)

    def blueprint(self, shape: Shape, is_transposed: bool, dtype: str, lead: Tensor) -> Any:
        strides = dense_strides(shape, 1)
        if is_transposed:
            strides = (*strides[:-2], 1, shape[-2])
        if dtype == "bool":
            shape, strides = (*shape, 4), (*(4 * stride for stride in strides), 1)
        return shape, strides, getattr(torch, dtype), lead.device

    def allocate(self, blueprints: Sequence[Any], lead: Tensor) -> list[Tensor]:
        arrays = []
        for shape, strides, dtype, device in blueprints:
            array = torch.empty_strided(shape, strides, dtype=dtype, device=device)
            arrays.append(array.select(-1, 0) if dtype is torch.bool else array)
        return arrays

    def addresses(self, arrays: Sequence[Tensor]) -> list[int]:
        return [array.data_ptr() for array in arrays]

    def ordinal(self, array: Tensor) -> int | None:
        if not array.is_cpu and (not array.is_cuda or torch.version.hip):
            raise TypeError(f"crocket runs on the CPU and on NVIDIA's GPUs, not on {array.device}")
        return array.get_device() if array.is_cuda else None

    def stream(self, device: int) -> int:
        return _raw_stream(device)  # type: ignore[no-any-return]

    def is_capturing(self, device: int) -> bool:
        with torch.cuda.device(device):
            return torch.cuda.is_current_stream_capturing()


framework = Torch()


@torch.library.custom_op("crocket::run", mutates_args=())
def _operator(key: str, operands: list[Tensor]) -> list[Tensor]:
    return list(framework.launch(kernel_with_key(key), operands))


@_operator.register_fake
def _outputs_like(key: str, operands: list[Tensor]) -> list[Tensor]:
    kernel = kernel_with_key(key)
    batch, real = batch_shape(kernel, operands), first_real(kernel, operands)
    precision = framework.default_precision if real is None else framework.dtype(real)
    blueprints = framework.output_blueprints(kernel, batch, precision, operands[0])
    return framework.allocate(blueprints, operands[0])


def _remember(context: Any, kernel: Kernel, operands: Sequence[Tensor]) -> None:
    context.kernel = kernel
    context.set_materialize_grads(False)
    context.save_for_backward(*operands)
    context.save_for_forward(*operands)


def _gradients(context: Any, grads: Sequence[Any], wanted: Sequence[bool]) -> list[Tensor | None]:
    kernel, operands = context.kernel, context.saved_tensors
    of = [place for place, grad in enumerate(grads) if grad is not None]
    wrt = [place for place, is_wanted in enumerate(wanted) if is_wanted]
    gradients: list[Tensor | None] = [None] * len(operands)
    if of:
        given = [*operands, *(grads[place] for place in of)]
        found = framework.run(kernel._derivative("reverse", of, wrt), given, operands[0])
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
        of = [place for place, port in enumerate(kernel.outputs) if port.is_real]
        wrt = [place for place, tangent in enumerate(tangents) if tangent is not None]
        given = [*operands, *(tangents[place] for place in wrt)]
        found = framework.run(kernel._derivative("forward", of, wrt), given, operands[0]) if of else ()
        return tuple(map(dict(zip(of, found, strict=True)).get, range(len(kernel.outputs))))


class _Eager(_Differentiable):
    """Without setup_context, which would double the time of a call."""

    @staticmethod
    def forward(context: Any, kernel: Kernel, *operands: Tensor) -> tuple[Tensor, ...]:
        _remember(context, kernel, operands)
        return tuple(framework.launch(kernel, operands))


class _Transformable(_Differentiable):
    @staticmethod
    def forward(kernel: Kernel, *operands: Tensor) -> tuple[Tensor, ...]:
        return tuple(_operator(kernel._key, list(operands)))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], _: object) -> None:
        _remember(context, inputs[0], inputs[1:])

    @staticmethod
    def vmap(info: Any, axes: Sequence[int | None], kernel: Kernel, *operands: Tensor) -> Any:
        mapped = with_mapped_axis_first(kernel, operands, axes[1:], Tensor.movedim)
        outputs = tuple(framework.run(kernel, mapped, mapped[0]))
        return outputs, (0,) * len(outputs)


# For graphs that hold the bare operator, as those of torch.export do.
_operator.register_autograd(
    lambda context, grads: (None, _gradients(context, grads, context.needs_input_grad[1])),
    setup_context=lambda ctx, inputs, output: _remember(ctx, kernel_with_key(inputs[0]), inputs[1]),
)
