"""What crocket needs to know of PyTorch's state, in two ways.

The private interfaces make a call much quicker, and serve for the versions that were tested. Any
other version gets the public ones. There every call goes through the operator crocket::run, so that
PyTorch itself sees to its modes and transforms.
"""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.autograd import forward_ad

from crocket._bindings.ports import Shape

NEWEST_TESTED = 2, 16

T = TypeVar("T")


class _Saving(torch.autograd.Function):
    """Autograd refuses to hand a saved tensor back once that has changed."""

    @staticmethod
    def forward(context: Any, leaf: Tensor, table: Tensor) -> Tensor:
        context.save_for_backward(table)
        return leaf + 0


class Public:
    def __init__(self) -> None:
        self.current_device: Callable[[], int] = torch.cuda.current_device
        self.stream: Callable[[int], int] = lambda d: torch.cuda.current_stream(d).cuda_stream
        self.may_transform: Callable[[], bool] = lambda: True
        self.probes: Sequence[Callable[[], object]] = ()
        """What a call that launches at once depends on."""
        self._thread = threading.local()

    def is_tracing(self) -> bool:
        from torch.fx.experimental.proxy_tensor import get_proxy_mode

        return get_proxy_mode() is not None or torch.jit.is_tracing()  # type: ignore[attr-defined]

    def has_dual_level(self) -> bool:
        """Outside one, unpack_dual hands back whatever it gets. Inside, it wants a tensor."""
        try:
            forward_ad.unpack_dual(None)
        except (TypeError, RuntimeError):
            return True
        return False

    @contextmanager
    def giving_tangents(self) -> Iterator[None]:
        """Around an operator whose caller has the rule for forward mode."""
        self._thread.gives_tangents = True
        try:
            yield
        finally:
            self._thread.gives_tangents = False

    def would_lose_tangents(self) -> bool:
        return not getattr(self._thread, "gives_tangents", False) and self.has_dual_level()

    def has_storage(self, tensor: Tensor) -> bool:
        try:
            tensor.untyped_storage()
        except RuntimeError:
            return False
        return True

    def is_zeros_without_memory(self, tensor: Tensor) -> bool:
        return False  # PyTorch gives those memory before it calls an operator

    def is_of_old_vmap(self, tensor: Tensor) -> bool:
        return False  # PyTorch then refuses the operator in its own words

    def guard(self, tensor: Tensor) -> Callable[[object], bool]:
        return lambda _: False

    def allocator(
        self, shape: Shape, strides: Shape, dtype: torch.dtype, is_on_gpu: bool
    ) -> Callable[[], Tensor]:
        device = "cuda" if is_on_gpu else "cpu"
        return partial(torch.empty_strided, shape, strides, dtype=dtype, device=device)

    def reinterpreted(self, tensor: Tensor, shape: Shape, strides: Shape) -> Tensor:
        """On the same memory, but no view to autograd."""
        return tensor.new_empty(0).set_(tensor.untyped_storage(), 0, shape, strides)

    def plainly(self, work: Callable[[], T], beside: Tensor) -> T:
        """Outside all modes and transforms, of which a new thread has none."""
        stream = torch.cuda.current_stream(beside.device) if beside.is_cuda else None

        def on_the_same_stream() -> T:
            with torch.cuda.stream(stream) if stream else nullcontext():
                return work()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(on_the_same_stream).result()

    def edit_detector(self, table: Tensor) -> Callable[[], bool]:
        saver = self.plainly(
            lambda: _Saving.apply(torch.zeros(0, requires_grad=True), table), table
        )

        def is_edited() -> bool:
            try:
                return not saver.grad_fn.saved_tensors
            except RuntimeError:
                return True

        return is_edited


class Private(Public):
    """Most are what the code that torch.compile writes uses too."""

    def __init__(self) -> None:
        self._c: Any = torch._C
        self._guards = self._c._dynamo.guards
        self.current_device = getattr(self._c, "_cuda_getDevice", int)
        self.stream = getattr(self._c, "_cuda_getCurrentRawStream", int)
        self.may_transform = self._c._are_functorch_transforms_active
        self.probes = (
            self.may_transform,
            self._c._len_torch_dispatch_stack,
            self._c._is_tracing,
            partial(getattr, forward_ad, "_current_level"),
            torch.is_grad_enabled,
        )

    def is_tracing(self) -> bool:
        return bool(self._c._len_torch_dispatch_stack() or self._c._is_tracing())

    def has_dual_level(self) -> bool:
        return forward_ad._current_level >= 0

    def giving_tangents(self) -> Any:
        return nullcontext()

    def would_lose_tangents(self) -> bool:
        return self.has_dual_level() and self._c._is_fwd_grad_enabled()

    def has_storage(self, tensor: Tensor) -> bool:
        return bool(self._c._has_storage(tensor))

    def is_zeros_without_memory(self, tensor: Tensor) -> bool:
        return tensor._is_zerotensor()

    def is_of_old_vmap(self, tensor: Tensor) -> bool:
        return bool(self._c._functorch.is_legacy_batchedtensor(tensor))

    def guard(self, tensor: Tensor) -> Callable[[object], bool]:
        """Compares the type, the signature and whether it needs a gradient."""
        sizes, strides = [list(tensor.shape)], [list(tensor.stride())]
        made = self._guards.TensorGuards(
            tensor, dynamic_dims_sizes=sizes, dynamic_dims_strides=strides
        )
        return made.check  # type: ignore[no-any-return]

    def allocator(
        self, shape: Shape, strides: Shape, dtype: torch.dtype, is_on_gpu: bool
    ) -> Callable[[], Tensor]:
        empty = self._guards._empty_strided_cuda if is_on_gpu else self._guards._empty_strided_cpu
        return partial(empty, shape, strides, dtype)

    def reinterpreted(self, tensor: Tensor, shape: Shape, strides: Shape) -> Tensor:
        return self._guards._reinterpret_tensor(tensor, shape, strides, 0)  # type: ignore[no-any-return]

    def plainly(self, work: Callable[[], T], beside: Tensor) -> T:
        with (
            torch.inference_mode(False),
            torch.utils._python_dispatch._disable_current_modes(),
            self._c._DisableFuncTorch(),
        ):
            return work()

    def edit_detector(self, table: Tensor) -> Callable[[], bool]:
        version = table._version
        return lambda: table._version != version


def for_this_version() -> Public:
    version = tuple(map(int, re.findall(r"\d+", torch.__version__)[:2]))
    return Private() if version <= NEWEST_TESTED else Public()
