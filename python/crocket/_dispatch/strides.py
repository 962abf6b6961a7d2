"""From an array's strides to the two that a kernel takes."""

from math import prod

from crocket._bindings.ports import Port, Shape

LARGEST_PROBLEM_STRIDE, LARGEST_ELEMENT_STRIDE = 2**28, 2**32 - 1


def dense_strides(shape: Shape) -> Shape:
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _scale(shape: Shape, strides: Shape, unit_strides: Shape, otherwise: int) -> int | None:
    """The factor from `unit_strides` to `strides`, if there is one."""
    axes = [axis for axis in zip(shape, strides, unit_strides, strict=True) if axis[0] > 1]
    scale = axes[0][1] // axes[0][2] if axes else otherwise
    return scale if scale >= 0 and all(stride == scale * unit for _, stride, unit in axes) else None


def buffer_strides(port: Port, shape: Shape, strides: Shape, batch: Shape) -> Shape | None:
    """The problem stride and the element stride, or None if no such two describe the array."""
    if 0 in shape or 0 in batch:
        return port.width, 1
    split = len(shape) - len(port.shape)
    element = _scale(shape[split:], strides[split:], port.strides, 1)
    if not element or element > LARGEST_ELEMENT_STRIDE:
        return None
    if port.kind == "table":
        return (0, element) if shape[0] == 1 or strides[0] == port.width * element else None
    if prod(batch) == 1:  # so that one problem runs the kernel of a small batch
        return (port.width if port.is_batched and shape[:split] == batch else 0), element
    own = zip(shape[:split], strides[:split], strict=True)
    spread = (0,) * (len(batch) - split) + tuple(step if size > 1 else 0 for size, step in own)
    problem = _scale(batch, spread, dense_strides(batch), 0)
    return None if problem is None or problem > LARGEST_PROBLEM_STRIDE else (problem, element)
