"""Many simulated worlds as one of Gymnasium's vector environments, on PyTorch's tensors.
docs/training.md explains it. `import crocket` does not import this module."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
from typing_extensions import Unpack

try:
    import gymnasium
    import torch
    from gymnasium.spaces import Box
    from gymnasium.vector import AutoresetMode
    from gymnasium.vector.utils import batch_space
    from torch import Tensor
except ImportError as problem:
    raise ImportError(
        f"crocket.training needs PyTorch and Gymnasium 1.1 or later, which the extra `training` "
        f"installs: {problem}"
    ) from problem

from crocket._bindings.kernel import NativeKernel
from crocket._bindings.ports import Port
from crocket._signatures import spelt_out
from crocket.mechanism import Keyframe
from crocket.options import WorldOptions
from crocket.results import WorldStatus
from crocket.robot import Robot
from crocket.scene import Scene

Observation = Tensor | dict[str, Tensor]

# The keywords of `simulate` that the environment sets itself.
_OWN = "act", "qacc_warmstart", "only", "ctrl_per_step", "reset", "qpos_reset", "qvel_reset"

# The fields that the file leaves open, where an actuator has a ratio of damping.
_FROM_RATIOS = "actuator_kv", "actuator_biasprm"


@spelt_out
class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, Tensor]):
    """A task is the five methods `control`, `restart`, `observe`, `reward` and `terminate`.
    Override them, or pass functions that take the environment in place of `self`.

    Every tensor has a row for each world. `step` never waits for the GPU and changes its state in
    place, so a CUDA graph can capture it, if the task's methods do likewise.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    robot: Robot
    device: torch.device
    dtype: torch.dtype
    max_episode_steps: int | None
    qpos: Tensor
    qvel: Tensor
    act: Tensor
    ctrl: Tensor
    sensordata: Tensor
    action: Tensor
    """That of this step, or zero in the step that restarts a world."""
    previous_action: Tensor
    episode_steps: Tensor
    inputs: dict[str, Tensor]
    """The further inputs of `simulate`, such as masses and pushes. Change them in place."""
    outputs: Any
    """All that `simulate` gave in this step, such as `contact_force`."""

    def __init__(
        self,
        robot: Robot,
        num_envs: int,
        *,
        device: torch.device | str | None = None,
        dtype: torch.dtype = torch.float32,
        keyframe: str | int | Keyframe | None = None,
        max_episode_steps: int | None = None,
        action_space: Box | None = None,
        control: Callable[[Any, Tensor], Tensor] | None = None,
        restart: Callable[[Any, Tensor], None] | None = None,
        observe: Callable[[Any], Observation] | None = None,
        reward: Callable[[Any], Tensor] | None = None,
        terminate: Callable[[Any], Tensor] | None = None,
        sensors: bool = True,
        **options: Unpack[WorldOptions],
    ) -> None:
        """Makes the worlds. The keywords after `sensors` go to `Robot.simulate`. What `vary` and
        `push` name gets a tensor in `inputs`.

        Args:
            robot: The model of every world.
            num_envs: How many worlds there are.
            device: By default the GPU, if there is one.
            dtype: That of every real tensor.
            keyframe: Where an episode starts. By default, at the model's reference configuration.
            max_episode_steps: An episode is truncated after so many actions.
            action_space: Of one world. By default it has a number for each actuator, within the
                control ranges unless the task has a `control` of its own.
            control: In place of the method `control`.
            restart: In place of the method `restart`.
            observe: In place of the method `observe`.
            reward: In place of the method `reward`.
            terminate: In place of the method `terminate`.
            sensors: Whether to read the model's sensors.
            steps: The number of the model's steps for each action.
        """
        if num_envs < 1 or (max_episode_steps is not None and max_episode_steps < 1):
            raise ValueError("num_envs and max_episode_steps must be at least 1")
        for name in options.keys() & _OWN:
            raise TypeError(f"VectorEnv sets the keyword {name} of simulate itself")
        self.robot, self.num_envs, self.max_episode_steps = robot, num_envs, max_episode_steps
        usual_device = "cuda" if torch.cuda.is_available() else "cpu"
        self.device, self.dtype = torch.empty(0, device=device or usual_device).device, dtype
        task = control, restart, observe, reward, terminate
        names = "control", "restart", "observe", "reward", "terminate"
        vars(self).update({n: partial(f, self) for n, f in zip(names, task, strict=True) if f})
        is_direct = control is None and type(self).control is VectorEnv.control
        self.single_action_space = action_space or self._controls(is_direct)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._has_sensors = sensors
        self._make_state(keyframe)
        self._make_inputs({**options, "sensors": sensors})

    # ---- The task ----

    def control(self, action: Tensor) -> Tensor:
        """The actuators' controls for an action. By default the action itself."""
        return action

    def restart(self, worlds: Tensor) -> None:
        """Randomises the worlds where the booleans `worlds` are true. They are at the keyframe
        already. It is called in every step, and must leave the other worlds alone."""

    def observe(self) -> Observation:
        """By default qpos, qvel, act and sensordata side by side. It is called last in a step."""
        return torch.cat([self.qpos, self.qvel, self.act, self.sensordata], 1)

    def reward(self) -> Tensor:
        """For the step just taken. By default zero."""
        return self.qpos.new_zeros(self.num_envs)

    def terminate(self) -> Tensor:
        """Booleans: where the step just taken ends the episode. By default nowhere."""
        return torch.zeros_like(self._has_ended)

    # ---- For use in those ----

    def sensor(self, name: str) -> Tensor:
        """That sensor's columns of `sensordata`."""
        if not self._has_sensors:
            raise ValueError(f"the sensor {name!r} is not read, because of sensors=False")
        return self.sensordata[:, self.robot.mechanism.sensors[name]]

    def tensor(self, values: Any) -> Tensor:
        """A copy on the environment's device, in its dtype. Make these before the first step."""
        if isinstance(values, Tensor):
            return values.detach().to(self.device, self.dtype, copy=True)
        return torch.tensor(values, device=self.device, dtype=self.dtype)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """Random numbers (num_envs, *shape)."""
        return self.qpos.new_empty(self.num_envs, *shape).uniform_(low, high)

    @staticmethod
    def assign(worlds: Tensor, target: Tensor, values: Tensor) -> None:
        """target[worlds] = values[worlds], without the wait that this would take on a GPU."""
        torch.where(worlds.view(-1, *[1] * (target.ndim - 1)), values, target, out=target)

    # ---- Gymnasium's interface ----

    @torch.no_grad()
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Restarts all worlds, or those of the booleans options["reset_mask"]. A seed goes to
        PyTorch's default generator of the device."""
        for name in (options or {}).keys() - {"reset_mask"}:
            raise ValueError(f"reset has no option {name!r}")
        mask = (options or {}).get("reset_mask", self._everywhere)
        worlds = self._checked("reset_mask", torch.as_tensor(mask, device=self.device), torch.bool)
        super().reset(seed=seed)
        if seed is not None:
            on_gpu = self.device.type == "cuda" and torch.cuda.default_generators[self.device.index]
            (on_gpu or torch.default_generator).manual_seed(seed)
        self._restart(worlds)
        after = self._simulate()
        for state, values in self._next_state(after):
            self.assign(worlds, state, values)
        status = after.status * worlds
        self.assign(worlds, self._has_ended, status != WorldStatus.WELL)
        return self._observation(), self._info(status, worlds.clone())

    @torch.no_grad()
    def step(self, actions: Any) -> tuple[Any, Tensor, Tensor, Tensor, dict[str, Any]]:
        """A world whose episode ended in the last step ignores its action, and restarts. A world
        whose status is bad is truncated. info has the tensors "status" and "restarted"."""
        actions = torch.as_tensor(actions, dtype=self.dtype, device=self.device)
        self.previous_action.copy_(self.action)
        self.action.copy_(self._checked("the action", actions, shape=self.action.shape))
        self.ctrl.copy_(
            self._checked("control()", self.control(self.action), shape=self.ctrl.shape)
        )
        self.episode_steps += 1
        restarted = self._has_ended.clone()
        self._restart(restarted)
        after = self._simulate()
        for state, values in self._next_state(after):
            state.copy_(values)
        is_bad = after.status != WorldStatus.WELL
        self.action.masked_fill_(is_bad[:, None], 0)  # which may be what was invalid
        is_void = is_bad | restarted
        reward = self._checked("reward()", self.reward()).masked_fill(is_void, 0)
        terminated = self._checked("terminate()", self.terminate(), torch.bool) & ~is_void
        truncated = is_bad
        if self.max_episode_steps is not None:
            truncated = is_bad | (self.episode_steps >= self.max_episode_steps)
        torch.logical_or(terminated, truncated, out=self._has_ended)
        info = self._info(after.status, restarted)
        return self._observation(), reward, terminated, truncated, info

    @cached_property
    def single_observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """Unbounded, with the shapes that `observe` gives."""
        seen = self._observation() if self._last_seen is None else self._last_seen
        if isinstance(seen, Tensor):
            return _space_of(seen)
        return gymnasium.spaces.Dict({name: _space_of(part) for name, part in seen.items()})

    @cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        """That of all worlds."""
        return batch_space(self.single_observation_space, self.num_envs)

    # ---- The state ----

    def _controls(self, is_direct: bool) -> Box:
        ranges = self.robot.mechanism.actuator_ctrlrange
        low, high = (ranges if is_direct else np.full_like(ranges, np.inf) * (-1, 1)).T
        real: Any = np.float64 if self.dtype == torch.float64 else np.float32
        return Box(low.astype(real), high.astype(real), dtype=real)

    def _for_each_world(self, values: Any) -> Tensor:
        one = self.tensor(values)
        return one.expand(self.num_envs, *one.shape).clone()

    def _make_state(self, keyframe: str | int | Keyframe | None) -> None:
        model = self.robot.mechanism
        start = model.keyframes[keyframe] if isinstance(keyframe, str | int) else keyframe
        self._start = start = model.reference if start is None else start
        for name, own, usual in zip(Keyframe._fields, start, model.reference, strict=True):
            self._checked(f"the keyframe's {name}", self.tensor(own), shape=usual.shape)
        self.qpos, self.qvel, self.act, self.ctrl = map(self._for_each_world, start[:4])
        self._first = [s[0].clone() for s in (self.qpos, self.qvel, self.act, self.ctrl)]
        self._warm_start = torch.zeros_like(self.qvel)
        self.sensordata = self._for_each_world(np.zeros(model.nsensordata * self._has_sensors))
        self.action = self._for_each_world(np.zeros(self.single_action_space.shape or ()))
        self.previous_action = torch.zeros_like(self.action)
        self.episode_steps = torch.zeros(self.num_envs, dtype=torch.int32, device=self.device)
        self._everywhere = torch.ones(self.num_envs, dtype=torch.bool, device=self.device)
        self._has_ended = self._everywhere.clone()
        self._last_seen: Observation | None = None

    def _make_inputs(self, options: Mapping[str, Any]) -> None:
        """Numbers become tensors here, since a graph cannot capture their copying."""
        self._options = {**options, "qacc_warmstart": self._warm_start, "act": self.act}
        for name in ("mocap_pos", "mocap_quat") if self.robot.mechanism.nmocap else ():
            self._options.setdefault(name, self._for_each_world(getattr(self._start, name)))
        kernel, given = self.robot._resolver.for_call("simulate", (), self._options)
        self.inputs = {}
        for port in kernel.inputs[3:]:  # after qpos, qvel and ctrl
            if port.name in _OWN or isinstance(given.get(port.name), Scene):
                continue
            if port.name in given:
                self.inputs[port.name] = self._as_input(given[port.name], port)
            elif port.is_real and port.is_batched:
                self.inputs[port.name] = self._for_each_world(self._usual(kernel, port))

    def _usual(self, kernel: NativeKernel, port: Port) -> Any:
        """The file's values of a field, and no push."""
        if port.name in _FROM_RATIOS and self.robot.mechanism.actuator_dampratio.any():
            raise ValueError(f"the model has a dampratio, so give {port.name} yourself")
        is_push = port.name.endswith("_applied")
        return (
            np.zeros(port.shape) if is_push else np.reshape(kernel.typical(port.name), port.shape)
        )

    def _as_input(self, values: Any, port: Port) -> Tensor:
        """The caller's own tensor, if it has the right device and dtype."""
        values = values.copy() if isinstance(values, np.ndarray) else values
        return torch.as_tensor(
            values, dtype=self.dtype if port.is_real else None, device=self.device
        )

    def _restart(self, worlds: Tensor) -> None:
        states = self.qpos, self.qvel, self.act, self.ctrl
        for state, first in zip(states, self._first, strict=True):
            self.assign(worlds, state, first)
        for state in self._warm_start, self.action, self.previous_action, self.episode_steps:
            state.masked_fill_(worlds.view(-1, *[1] * (state.ndim - 1)), 0)
        self.restart(worlds)

    def _simulate(self) -> Any:
        keywords: Any = self._options | self.inputs
        self.outputs = self.robot.simulate(self.qpos, self.qvel, self.ctrl, **keywords)
        return self.outputs

    def _next_state(self, after: Any) -> list[tuple[Tensor, Tensor]]:
        states = {
            "qpos_next": self.qpos,
            "qvel_next": self.qvel,
            "act_next": self.act,
            "qacc_warmstart_next": self._warm_start,
            **({"sensordata": self.sensordata} if self._has_sensors else {}),
        }
        return [(state, getattr(after, name)) for name, state in states.items()]

    def _observation(self) -> Observation:
        """A copy, since `observe` may give a view of the state."""
        seen = self.observe()
        if isinstance(seen, Mapping):
            self._last_seen = {name: self._rows(part) for name, part in seen.items()}
        else:
            self._last_seen = self._rows(seen)
        return self._last_seen

    def _rows(self, seen: Tensor) -> Tensor:
        shape = (self.num_envs, *getattr(seen, "shape", ())[1:])
        return self._checked("observe()", seen, shape=shape).clone()

    def _info(self, status: Tensor, restarted: Tensor) -> dict[str, Any]:
        """Gymnasium pairs each key with the worlds that have it."""
        masks = dict.fromkeys(("_status", "_restarted"), self._everywhere)
        return {"status": status, "restarted": restarted, **masks}

    def _checked(
        self, what: str, values: object, dtype: torch.dtype | None = None, shape: Any = None
    ) -> Tensor:
        """A shape that only broadcasts would mix the worlds up in silence."""
        wanted = tuple(shape or (self.num_envs,))
        if not isinstance(values, Tensor):
            raise TypeError(f"{what} must be a tensor, not a {type(values).__name__}")
        if values.shape != wanted:
            raise ValueError(f"{what} has the shape {tuple(values.shape)}, and needs {wanted}")
        if dtype not in (None, values.dtype):
            raise TypeError(f"{what} is {values.dtype}, not {dtype}")
        return values


def _space_of(seen: Tensor) -> Box:
    dtype: Any = torch.empty(0, dtype=seen.dtype).numpy().dtype
    if dtype.kind == "b":
        return Box(0, 1, seen.shape[1:], dtype)
    low, high = (
        (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    )
    return Box(low, high, seen.shape[1:], dtype)
