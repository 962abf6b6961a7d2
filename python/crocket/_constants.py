"""Numbers that become part of a robot, a scene or a kernel, where no gradient can follow them."""

import sys
from typing import Any

import numpy as np

_POSES_HINT = ". For a pose with a gradient, pass `obstacle_poses` with the scene"


class Placeholder:
    """What stands for an array while `crocket.trace` records a function."""


def _is_wrapped(tensor: Any) -> bool:
    """By a transform of torch.func, whose tensors have no memory of their own."""
    try:
        tensor.untyped_storage()
    except RuntimeError:
        return True
    return False


def _is_tracked(value: object) -> bool:
    """Whether a framework follows this array, to differentiate it or to compile."""
    if isinstance(value, Placeholder):
        return True
    torch: Any = sys.modules.get("torch")
    if isinstance(value, getattr(torch, "Tensor", ())):
        tensor: Any = value
        return bool(
            (tensor.requires_grad and torch.is_grad_enabled())
            or _is_wrapped(tensor)
            or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
        )
    return isinstance(value, getattr(sys.modules.get("jax.core"), "Tracer", ()))


def holds_tracked(value: object) -> bool:
    """Looks through lists and tuples."""
    if isinstance(value, (list, tuple)):
        kinds = set(map(type, value))
        return not kinds <= {float, int} and any(map(holds_tracked, value))
    return type(value) not in (float, int) and _is_tracked(value)


def refuse_tracked(value: object, what: str) -> None:
    if holds_tracked(value):
        raise TypeError(
            f"{what} is a constant, so its gradient would be lost and it cannot be traced; "
            "give it numbers, or an array that is detached and concrete"
            + (
                _POSES_HINT
                if what.endswith(("obstacle's position", "obstacle's quaternion"))
                else ""
            )
        )


def constant(value: Any, what: str) -> float:
    """A number, or an array of one. `what` names it in errors."""
    refuse_tracked(value, what)
    return float(value)


def constants(values: Any, count: int, what: str) -> tuple[float, ...]:
    """So many numbers, from a sequence or an array."""
    refuse_tracked(values, what)
    listed = values.tolist() if hasattr(values, "tolist") else values
    if not hasattr(listed, "__len__") or isinstance(listed, str) or len(listed) != count:
        raise ValueError(f"{what} is {count} numbers, not {values!r}")
    return tuple(map(float, listed))


def host_array(values: Any, what: str) -> np.ndarray[Any, Any]:
    """From lists, or from an array of any library on any device."""
    refuse_tracked(values, what)
    torch: Any = sys.modules.get("torch")
    if issubclass(type(values), getattr(torch, "Tensor", ())):
        tensor = values.float() if values.dtype is torch.bfloat16 else values
        return np.asarray(tensor.numpy(force=True))
    if issubclass(type(values), getattr(sys.modules.get("cupy"), "ndarray", ())):
        return np.asarray(values.get())
    if hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
        return np.from_dlpack(values)
    array = np.asarray(values)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array
