"""Makes every kind of work out of a JAX library's functions of one problem."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..cases import DERIVATIVES, WORK
from ..model import Arrays, Rows
from . import free_joint
from .base import Adapter, Candidate
from .jax_calls import compiled, download
from .ordering import Ordering


class JaxDynamics(Adapter):
    """A floating base follows MuJoCo's conventions."""

    ordering: Ordering

    @abstractmethod
    def pose(self, q: jax.Array) -> Any: ...

    @abstractmethod
    def jacobian(self, q: jax.Array) -> Any: ...

    @abstractmethod
    def rnea(self, q: jax.Array, qd: jax.Array, qdd: jax.Array) -> Any: ...

    @abstractmethod
    def crba(self, q: jax.Array) -> Any: ...

    @abstractmethod
    def aba(self, q: jax.Array, qd: jax.Array, tau: jax.Array) -> Any: ...

    def candidates(self, work: str, inputs: Arrays) -> list[Candidate]:
        inputs = self.ordering.inputs(inputs)
        converted = self.model.floating and work not in DERIVATIVES
        given = free_joint.inputs_to_mujoco(np, inputs) if converted else inputs

        def read(outputs: tuple[jax.Array, ...], rows: Rows) -> Arrays:
            names = WORK[work].outputs
            found = {n: download(array, rows) for n, array in zip(names, outputs, strict=True)}
            if converted:
                q, qd = inputs["q"][rows], inputs.get("qd", inputs["q"])[rows]
                found = {n: free_joint.output_from_mujoco(np, n, found[n], q, qd) for n in found}
            return self.ordering.outputs(found)

        return [Candidate("", compiled(jax.vmap(self.function(work)), given, self.on_gpu), read)]

    def function(self, work: str) -> Callable[..., tuple[jax.Array, ...]]:
        plain = work.removesuffix("_derivatives")
        method = getattr(self, plain)
        if work not in DERIVATIVES:
            return lambda *arguments: (method(*arguments),)
        if not self.model.floating:
            return jax.jacfwd(method, argnums=(0, 1))

        # The change of conventions has derivatives too, so here it is part of the timed function.
        def stepped(step: jax.Array, qd: jax.Array, q: jax.Array, third: jax.Array) -> Any:
            q = free_joint.first_order_step(jnp, q, step)
            inputs = dict(zip(WORK[plain].inputs, (q, qd, third), strict=True))
            output = method(*free_joint.inputs_to_mujoco(jnp, inputs).values())
            return free_joint.output_from_mujoco(jnp, WORK[plain].outputs[0], output, q, qd)

        derivatives = jax.jacfwd(stepped, argnums=(0, 1))
        return lambda q, qd, third: derivatives(jnp.zeros_like(qd), qd, q, third)
