"""crocket.training against MuJoCo and Gymnasium's rules, and the example that trains a walk."""

import importlib
import re
import sys
from functools import cache, partial

import gymnasium
import numpy as np
import pytest
import torch

import crocket
from common import ROBOTS, ROOT, assert_close, load, python
from crocket.training import VectorEnv

FRAMEWORK = "torch"

# A ball on a slide, which a filtered motor presses on the floor and drags along it.
PUCK = """<mujoco>
  <option timestep="0.005" iterations="2"/>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" friction="0.5" priority="1"/>
    <body name="puck" pos="0 0 0.1">
      <joint name="x" type="slide" axis="1 0 0"/><joint name="z" type="slide"/>
      <geom name="ball" size="0.1" mass="2"/>
    </body>
  </worldbody>
  <actuator>
    <general joint="x" dyntype="filter" dynprm="0.02" gear="20" ctrlrange="-1 2"/>
  </actuator>
  <sensor>
    <jointpos name="x" joint="x"/><framelinvel name="v" objtype="body" objname="puck"/>
  </sensor>
  <keyframe><key name="up" qpos="0.1 0.002" qvel="0.2 0" act="0.3" ctrl="0.5"/></keyframe>
</mujoco>"""


@cache
def puck():
    return crocket.Robot.from_xml(PUCK)


def make(worlds=3, device="cpu", **options):
    options = {"keyframe": "up", "steps": 2, "dtype": torch.float64, **options}
    return VectorEnv(puck(), worlds, device=device, **options)


def device_of(home):
    return "cuda" if home.is_gpu else "cpu"


def in_mujoco(actions, mass, friction, push):
    """The default observation of one world, after the reset and after each action."""
    mujoco = pytest.importorskip("mujoco")
    text = PUCK.replace('mass="2"', f'mass="{mass}"').replace('n="0.5"', f'n="{friction}"')
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    data.xfrc_applied[1, 0], seen = push, []
    for action in [data.ctrl.copy(), *actions]:
        data.ctrl = action
        mujoco.mj_step(model, data, 2)
        seen.append(np.concatenate([data.qpos, data.qvel, data.act, data.sensordata]))
    return np.array(seen)


def test_worlds_that_differ_follow_mujoco(home):
    env = make(3, device_of(home), vary=["body_mass:puck", "geom_friction:floor"], push="puck")
    assert_close(home.get(env.inputs["body_mass"]), [[2]] * 3)
    assert_close(home.get(env.inputs["geom_friction"]), [[[0.5, 0.005, 0.0001]]] * 3)
    worlds = np.array([[2, 0.5, 0], [1, 0.2, 3], [3, 0.9, -4]])
    env.inputs["body_mass"][:, 0], env.inputs["geom_friction"][:, 0, 0] = env.tensor(worlds.T[:2])
    env.inputs["xfrc_applied"][:, 0] = env.tensor(worlds[:, 2])
    actions = np.random.default_rng(0).uniform(-1, 2, (12, 3, 1))
    seen = [env.reset()[0], *(env.step(action)[0] for action in actions)]
    for number, world in enumerate(worlds):
        wanted = in_mujoco(actions[:, number], *world)
        assert_close(home.get(torch.stack(seen)[:, number]), wanted, 1e-7)
    assert torch.equal(env.sensor("v"), seen[-1][:, -3:])


def test_a_world_that_ends_restarts_in_the_next_step():
    env = make(
        max_episode_steps=3,
        reward=lambda env: 1 + env.action[:, 0],
        terminate=lambda env: env.action[:, 0] >= 1,
    )
    first, _ = env.reset()
    actions = [0, 1, 0], [0, 2, 0], [0, 0, 1], [2, 0, 2], [0, 0, 0]
    steps = [env.step(np.array(action)[:, None]) for action in actions]
    seen, rewards, terminated, truncated, infos = zip(*steps, strict=True)
    restarted = torch.stack([info["restarted"] for info in infos])
    assert torch.stack(rewards).tolist() == [[1, 2, 1], [1, 0, 1], [1, 1, 2], [0, 1, 0], [1, 1, 1]]
    assert torch.stack(terminated).nonzero().tolist() == [[0, 1], [2, 2]]
    assert torch.stack(truncated).nonzero().tolist() == [[2, 0], [2, 2], [4, 1]]
    assert restarted.nonzero().tolist() == [[1, 1], [3, 0], [3, 2]]
    assert torch.equal(torch.stack(seen)[restarted], first)
    assert torch.equal(seen[2][1], seen[0][0])  # nothing of the old episode is left


def test_a_bad_world_is_truncated_and_leaves_the_others_alone():
    task = {"observe": lambda env: torch.cat([env.qvel, env.action], 1)}
    env, well = (make(**task, reward=lambda env: env.qvel[:, 0]) for _ in range(2))
    first, _ = env.reset()
    well.reset()
    seen, reward, terminated, truncated, info = env.step([[1], [np.nan], [1]])
    assert info["status"].tolist() == [0, crocket.WorldStatus.INVALID, 0]
    assert truncated.tolist() == [False, True, False] and not terminated.any()
    assert reward[1] == 0 and seen.isfinite().all()
    assert torch.equal(seen[::2], well.step([[1]] * 3)[0][::2])
    seen, *_, info = env.step([[1]] * 3)
    assert torch.equal(seen[1], first[1]) and not info["status"].any()


class Scattered(VectorEnv):
    def restart(self, worlds):
        self.assign(worlds, self.qpos[:, 0], self.uniform(-1, 1))

    def observe(self):
        return {"place": self.qpos, "is_late": self.episode_steps > 1}


def test_it_keeps_gymnasiums_rules():
    env = Scattered(puck(), 4, device="cpu", steps=2)
    assert isinstance(env, gymnasium.vector.VectorEnv)
    assert env.metadata["autoreset_mode"] is gymnasium.vector.AutoresetMode.NEXT_STEP
    assert env.single_action_space == gymnasium.spaces.Box(-1, 2, (1,))
    assert make(control=lambda _, action: action).single_action_space.high == np.inf
    first, _ = env.reset(seed=5)
    wrapped = gymnasium.vector.VectorWrapper(env)
    seen, reward, terminated, truncated, _ = wrapped.step(env.action_space.sample())
    assert {name: part.numpy() for name, part in seen.items()} in env.observation_space
    assert env.single_observation_space["place"].shape == (2,)
    assert reward.shape == terminated.shape == truncated.shape == (4,)
    assert not torch.equal(seen["place"], first["place"])  # which is no view of the state

    some, _ = env.reset(options={"reset_mask": np.array([True, False, False, True])})
    assert (some["place"] == seen["place"]).all(1).tolist() == [False, True, True, False]
    assert env.episode_steps.tolist() == [0, 1, 1, 0]
    assert torch.equal(env.reset(seed=5)[0]["place"], first["place"])
    assert not torch.equal(env.reset(seed=6)[0]["place"], first["place"])
    env.close()


def test_a_tensor_among_the_options_stays_the_callers():
    gravity = torch.zeros(3, 3, dtype=torch.float64)
    env = make(gravity=gravity)
    gravity[:, 2] = torch.tensor([0, 1, 2])
    assert_close(env.reset()[0][:, 3].numpy(), [0, 0.01, 0.02])


@pytest.mark.parametrize(
    ("options", "problem", "words"),
    [
        ({"keyframe": "down"}, KeyError, "no keyframe 'down'.*'up'"),
        ({"vary": "body_mass:pluck"}, crocket.BadInputError, 'no body "pluck"'),
        ({"vary": "mass"}, crocket.BadUsageError, "cannot vary"),
        ({"qacc_warmstart": 0}, TypeError, "qacc_warmstart"),
        ({"stepz": 2}, TypeError, "did you mean 'steps'"),
        ({"sensors": False, "reward": lambda env: env.sensor("x")}, ValueError, "sensors=False"),
        ({"keyframe": crocket.Keyframe(*[[0]] * 6)}, ValueError, "keyframe's qpos has the shape"),
        ({"worlds": 0}, ValueError, "num_envs"),
        ({"dtype": torch.float16}, TypeError, "float16"),
        ({"reward": lambda env: env.action}, ValueError, r"reward\(\) has the shape \(3, 1\)"),
        ({"terminate": lambda env: env.qpos[:, 0]}, TypeError, r"terminate\(\) is torch.float64"),
        ({"observe": lambda env: None}, TypeError, r"observe\(\) must be a tensor"),
        ({"control": lambda env, action: action[0]}, ValueError, r"control\(\) has the shape"),
        ({"worlds": 2}, ValueError, r"action has the shape \(3, 1\), and needs \(2, 1\)"),
    ],
)
def test_a_mistake_is_named(options, problem, words):
    with pytest.raises(problem, match=words):
        make(**options).step(np.zeros((3, 1)))


def test_without_gymnasium_the_import_says_what_to_install():
    script = """
import sys
sys.modules["gymnasium"] = None
import crocket
try:
    import crocket.training
except ImportError as problem:
    print(problem)"""
    assert "the extra `training`" in python(script)


def test_motors_become_servos_among_obstacles():
    robot, stance = load("quadruped", floating_base=True), [0, 0.9, -1.6] * 4
    start = robot.mechanism.reference._replace(qpos=[0, 0, 0.83, 1, 0, 0, 0, *stance], ctrl=stance)
    servos = {"actuator_gainprm": [[40, 0, 0]] * 12, "actuator_biasprm": [[0, -40, -1]] * 12}
    options = {"scene": crocket.Scene([crocket.Box((1, 1, 0.5))]), "dof_armature": 0.01, **servos}
    env = VectorEnv(robot, 1, device="cpu", keyframe=start, steps=500, **options)
    env.reset()
    assert not env.step([stance])[4]["status"].any()
    assert 0.78 < env.qpos[0, 2] < 0.82


def test_the_manuals_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "training.md").read_text(), re.S)
    exec("\n".join(blocks).replace(", 64", ", 4"), names := {})
    assert names["observation"].isfinite().all()


@pytest.mark.gpu
def test_a_graph_of_steps_equals_the_steps():
    if not torch.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    envs = [Scattered(puck(), 70, device="cuda", steps=2, max_episode_steps=3) for _ in range(2)]
    action, graph = envs[0].uniform(-1, 2, 1), torch.cuda.CUDAGraph()
    envs[0].reset()
    with torch.cuda.graph(graph):  # which fails if anything waits
        seen = envs[0].step(action)[0]["place"]
    envs[1].reset(seed=1)
    wanted = [envs[1].step(action)[0]["place"] for _ in range(9)]
    envs[0].reset(seed=1)
    for place in wanted:
        graph.replay()
        assert torch.equal(seen, place)


@pytest.fixture
def example(monkeypatch):
    """Runs one as a command, and gives its module."""
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr("train_quadruped.HORIZON", 3)
    precision = torch.get_float32_matmul_precision()

    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, str(ROBOTS / "quadruped.xml"), *map(str, words)])
        module = importlib.import_module(name)
        module.main()
        return module

    yield run
    torch.set_float32_matmul_precision(precision)


def test_the_examples_train_judge_and_play(example, tmp_path, capsys, monkeypatch):
    pytest.importorskip("mujoco")
    paths = [tmp_path / f"{iterations}.pt" for iterations in (1, 2)]
    for path in paths:
        words = "--device", "cpu", "--worlds", 4, "--iterations", path.stem, "-o", path
        example("train_quadruped", *words)
    for early, late in zip(*(torch.load(path).values() for path in paths), strict=True):
        assert late.isfinite().all() and not torch.equal(early, late)

    judge = example("judge_quadruped", paths[0], "--trials", 2, "--seconds", 0.1)
    assert capsys.readouterr().out.count("| 0 of 2") == len(judge.COMMANDS)
    monkeypatch.setattr(crocket, "view", partial(crocket.view, port=0))
    monkeypatch.setattr(judge, "COMMANDS", {"walk": (0.5, 0, 0)})
    robot = crocket.Robot(ROBOTS / "quadruped.xml")
    home = torch.tensor(robot.mechanism.keyframes["home"].qpos)
    with judge.play(judge.load_policy(paths[0]), robot, home) as viewer:
        assert len(viewer) == 100
