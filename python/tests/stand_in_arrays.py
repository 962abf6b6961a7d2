"""Arrays in the memory of tests/fake_cuda's driver, so that the GPU's path runs without one.
Import it only in a process that has that driver."""

import ctypes
from contextlib import contextmanager

import numpy as np

from crocket._frameworks import choice
from crocket._frameworks.numpy import NumPy

driver, context, stream = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxPushCurrent_v2(context)
driver.cuStreamCreate(ctypes.byref(stream), 0)


class OnDevice(np.ndarray):
    pass


def empty(shape, dtype):
    pointer, size = ctypes.c_void_p(), int(np.prod(shape)) * np.dtype(dtype).itemsize
    assert driver.cuMemAlloc_v2(ctypes.byref(pointer), ctypes.c_size_t(size + 1)) == 0
    return OnDevice(shape, dtype, (ctypes.c_char * size).from_address(pointer.value))


def put(values):
    array = empty(np.shape(values), np.asarray(values).dtype)
    array[...] = values
    return array


class StandIn(NumPy):
    name = "stand-in arrays"
    xp = type("xp", (), {"ndarray": OnDevice, "empty": empty, "broadcast_to": np.broadcast_to})

    def device(self, array):
        return "cuda:0"

    def signature(self, values):
        return self, *super().signature(values)

    def convert(self, values, lead):
        assert not self.is_capturing(0)
        return put(values)

    def cast(self, array, dtype):
        return put(array.astype(dtype))

    def allocator(self, blueprint, device):
        return lambda: self.allocate([blueprint], device)[0]

    def is_on_device(self, array):
        return True

    def ordinal(self, array):
        return 0

    def stream(self, device):
        return stream.value

    def is_capturing(self, device):
        driver.cuStreamIsCapturing(stream, ctypes.byref(state := ctypes.c_uint()))
        return bool(state.value)


choice._by_type[OnDevice] = StandIn()


@contextmanager
def capture():
    """Gives what replays the graph."""
    graph, relaxed = ctypes.c_void_p(), 2
    driver.cuStreamBeginCapture_v2(stream, relaxed)
    try:
        yield lambda: driver.cuGraphLaunch(graph, stream)
    finally:
        driver.cuStreamEndCapture(stream, ctypes.byref(graph))
