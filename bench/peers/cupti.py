"""When the GPU was busy, from NVIDIA's profiling interface, which sees every library's kernels."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from cuda.pathfinder import load_nvidia_dynamic_lib

MEMCPY, MEMSET, CONCURRENT_KERNEL = 1, 2, 10
# The records of these three kinds all hold their start and end here, in nanoseconds.
SPAN_OFFSET = 16
FLUSH_FORCED = 1
BUFFER_BYTES = 1 << 20

Pointer, Size = ctypes.c_void_p, ctypes.c_size_t
Request = ctypes.CFUNCTYPE(None, Pointer, Pointer, Pointer)
Complete = ctypes.CFUNCTYPE(None, Pointer, ctypes.c_uint32, Pointer, Size, Size)
Span = tuple[int, int]


class Recorder:
    def __init__(self, with_copies: bool) -> None:
        self._kinds = [CONCURRENT_KERNEL, *([MEMCPY, MEMSET] if with_copies else [])]
        self._cupti = ctypes.CDLL(load_nvidia_dynamic_lib("cupti").abs_path)
        self._lent: dict[int, object] = {}
        self._spans: list[Span] = []
        self._callbacks = Request(self._lend), Complete(self._take_back)
        self._call("cuptiActivityRegisterCallbacks", *self._callbacks)

    @contextmanager
    def recording(self) -> Iterator[list[Span]]:
        """The list is filled once the block has ended."""
        self._spans = []
        for kind in self._kinds:
            self._call("cuptiActivityEnable", kind)
        try:
            yield self._spans
        finally:
            self._call("cuptiActivityFlushAll", FLUSH_FORCED)
            for kind in self._kinds:
                self._call("cuptiActivityDisable", kind)

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._cupti, function)(*arguments):
            raise RuntimeError(f"{function} failed with status {status}")

    def _lend(self, address_at: int, size_at: int, most_records_at: int) -> None:
        buffer = (ctypes.c_uint64 * (BUFFER_BYTES // 8))()
        self._lent[ctypes.addressof(buffer)] = buffer
        Pointer.from_address(address_at).value = ctypes.addressof(buffer)
        Size.from_address(size_at).value = BUFFER_BYTES
        Size.from_address(most_records_at).value = 0

    def _take_back(self, context: int, stream: int, address: int, size: int, used: int) -> None:
        record = Pointer()
        arguments = Pointer(address), Size(used), ctypes.byref(record)
        while self._cupti.cuptiActivityGetNextRecord(*arguments) == 0 and record.value:
            if ctypes.c_uint32.from_address(record.value).value in self._kinds:
                start, end = (ctypes.c_uint64 * 2).from_address(record.value + SPAN_OFFSET)
                self._spans.append((start, end))
        del self._lent[address]
