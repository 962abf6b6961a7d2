"""What the adapters on JAX share."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from ..model import Arrays, Floats, Rows

# By default a GPU multiplies float32 matrices with 10 bits of mantissa, which fails the checks.
jax.config.update("jax_default_matmul_precision", "highest")  # type: ignore[no-untyped-call]


def compiled(function: Callable[..., Any], inputs: Arrays, on_gpu: bool) -> Callable[[], Any]:
    if (jax.default_backend() == "gpu") != on_gpu:
        raise RuntimeError(f"JAX runs on the {jax.default_backend()}")
    arguments = [jax.device_put(values.astype(np.float32)) for values in inputs.values()]
    program = jax.jit(function).lower(*arguments).compile()

    def call() -> Any:
        outputs = program(*arguments)
        outputs[0].block_until_ready()  # The outputs of one program are ready together.
        return outputs

    return call


def download(array: jax.Array, rows: Rows) -> Floats:
    if array.size < 1 << 25:  # Quicker than compiling a gather.
        return np.asarray(array)[rows]
    return np.asarray(array[rows])
