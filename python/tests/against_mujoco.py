"""`simulate` beside MuJoCo, on small models."""

import copy
import tempfile
from pathlib import Path

import mujoco
import numpy as np

import crocket

CONVERGED = {"iterations": 100, "ls_iterations": 50, "tolerance": 1e-14}
KEPT = ("qpos", "qvel", "ctrl", "act")


def mjcf(bodies, rest="", option=""):
    return (
        f'<mujoco><compiler angle="radian"/><option {option}/>'
        f"<worldbody>{bodies}</worldbody>{rest}</mujoco>"
    )


def expect(got, want, tolerance=1e-8, name=""):
    assert np.shape(got) == np.shape(want), name
    np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance, err_msg=name)


def gathered(datas, field):
    return np.array([getattr(data, field) for data in datas])


class Twins:
    """One model in both simulators, with solvers that converge. A state is an MjData."""

    def __init__(self, xml):
        self.model = mujoco.MjModel.from_xml_string(xml)
        for name, value in CONVERGED.items():
            setattr(self.model.opt, name, value)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "model.xml"
            path.write_text(xml)
            self.robot = crocket.Robot(path)
        self.rng = np.random.default_rng(0)

    def scattered(self, count=24, spread=1.0, speed=2.0):
        """Random states, each at most `spread` from the reference along every coordinate."""
        model, states = self.model, []
        for _ in range(count):
            data = mujoco.MjData(model)
            step = self.rng.uniform(-spread, spread, model.nv)
            mujoco.mj_integratePos(model, data.qpos, step, 1)
            data.qvel = self.rng.uniform(-speed, speed, model.nv)
            data.ctrl = self.rng.uniform(-2, 2, model.nu)
            data.act = self.rng.uniform(-1, 1, model.na)
            states.append(data)
        return states

    def visited(self, episodes=6, moves=8, steps=25, spread=0.05):
        """The states that random starts lead to: falling, sliding, rolling and at rest."""
        states = []
        for data in self.scattered(episodes, spread, speed=1):
            for move in range(moves):
                mujoco.mj_step(self.model, data, steps if move else 1)
                states.append(mujoco.MjData(self.model))
                for field in KEPT:
                    setattr(states[-1], field, getattr(data, field))
        return states

    def theirs(self, states, steps=1, models=None):
        after = [copy.copy(data) for data in states]
        for model, data in zip(models or [self.model] * len(after), after, strict=True):
            mujoco.mj_step(model, data, steps)
        return after

    def ours(self, states, inputs=None, dtype=np.float64, **options):
        if self.model.na:
            options["activations"] = True
        fields = KEPT if self.model.na else KEPT[:3]
        arrays = {field: gathered(states, field) for field in fields} | (inputs or {})
        kernel = self.robot.kernel("simulate", **CONVERGED | options)
        return kernel(
            **{k: v.astype(dtype) if v.dtype.kind == "f" else v for k, v in arrays.items()}
        )

    def compare(self, states, inputs=None, models=None, within=1e-7, **options):
        """Gives both results, once they agree."""
        ours = self.ours(states, inputs, sensors=bool(self.model.nsensor), **options)
        theirs = self.theirs(states, options.get("steps", 1), models)
        assert not ours.status.any()
        for field in ("qvel", "qpos", *["act"] * bool(self.model.na)):
            expect(getattr(ours, f"{field}_next"), gathered(theirs, field), within, field)
        for i in range(self.model.nsensor):
            sensor = self.model.sensor(i)
            part = slice(sensor.adr[0], sensor.adr[0] + sensor.dim[0])
            name = f"sensor {i}, {mujoco.mjtSensor(sensor.type[0]).name}"
            want = gathered(theirs, "sensordata")[:, part]
            expect(ours.sensordata[:, part], want, 100 * within, name)
        return ours, theirs


def share_with(datas, kind):
    """Of the states, those in which a constraint of this kind exerts a force."""
    number = int(getattr(mujoco.mjtConstraint, f"mjCNSTR_{kind}"))
    return np.mean([data.efc_force[data.efc_type == number].any() for data in datas])


def arm(shoulder="", elbow="", slider="", wrist="", forearm="", finger=""):
    """Every kind of joint but the free one, in two branches. Nothing collides."""
    geom = 'contype="0" conaffinity="0"'
    return f"""
    <body name="upper" pos="0.1 0 1" euler="0.2 0.1 0.3">
      <joint name="shoulder" axis="0 1 0.2" pos="0 0 0.03" {shoulder}/>
      <geom name="upper" type="capsule" fromto="0 0 0 0.3 0 0.05" size="0.04" {geom}/>
      <body name="forearm" pos="0.3 0 0.05" quat="-0.9 0.1 0.3 0.2" {forearm}>
        <joint name="elbow" axis="1 0 1" {elbow}/>
        <joint name="slider" type="slide" axis="1 0.3 0" {slider}/>
        <geom name="forearm" type="box" pos="0.1 0.02 0" size="0.1 0.03 0.05" euler="0 1 2" {geom}/>
        <body name="hand" pos="0.25 0 0">
          <joint name="wrist" type="ball" pos="0.01 0.02 0" {wrist}/>
          <geom name="hand" type="box" pos="0.05 0 0.02" size="0.07 0.04 0.05" {geom}/>
          <site name="tip" pos="0.1 0.02 0.03" euler="1 2 -0.5"/>
        </body>
      </body>
      <body name="finger" pos="0.1 0.1 0">
        <joint name="finger" axis="0 0 1" {finger}/>
        <geom type="capsule" fromto="0 0 0 0 0.2 0" size="0.04" {geom}/>
        <site name="nail" pos="0 0.2 0" euler="0.3 0 1"/>
      </body>
    </body>"""


def drone(joint=""):
    return f"""
    <body name="drone" pos="-0.5 0.3 1.2" euler="0.4 0 1">
      <joint name="flight" type="free" {joint}/>
      <geom name="drone" type="box" pos="0.02 0.01 0" size="0.1 0.15 0.04" contype="0"
            conaffinity="0"/>
      <site name="rotor" pos="0.1 0.1 0.02" euler="0.1 0.2 0"/>
    </body>"""


def tendons(along="", across=""):
    """One lies along a branch of the arm, and the other joins its branches."""
    return f"""<tendon>
      <fixed name="along" {along}>
        <joint joint="shoulder" coef="0.7"/><joint joint="elbow" coef="-1.2"/>
      </fixed>
      <fixed name="across" {across}>
        <joint joint="elbow" coef="0.5"/><joint joint="finger" coef="0.8"/>
      </fixed>
    </tendon>"""


FLOOR = '<geom name="floor" type="plane" size="0 0 1" friction="0.3"/>'

HOPPER = """
    <body name="torso" pos="0 0 0.33">
      <freejoint name="root"/>
      <geom name="torso" size="0.1"/>
      <site name="imu" pos="0.02 0.01 0.03" euler="0.3 0.2 0.1"/>
      <body name="left" pos="0.02 0.1 -0.05">
        <joint name="left" axis="0 1 0" range="-0.5 0.5" damping="0.1" armature="0.01"/>
        <geom name="left" type="capsule" fromto="0 0.05 -0.05 0.05 0.1 -0.22" size="0.03"/>
      </body>
      <body name="right" pos="0.02 -0.1 -0.05">
        <joint name="right" axis="1 1 0" range="-0.5 0.5" frictionloss="0.05"/>
        <geom name="right" type="capsule" fromto="0 -0.05 -0.05 -0.05 -0.1 -0.2" size="0.03"/>
        <body name="foot" pos="-0.05 -0.1 -0.23">
          <geom name="foot" size="0.035"/>
          <site name="ankle" pos="0 0 0.02" euler="1 0 0.5"/>
        </body>
      </body>
    </body>"""

SERVOS = """<actuator>
      <position name="left" joint="left" kp="8" kv="0.3"/>
      <position name="right" joint="right" kp="5" dampratio="0.8"/>
    </actuator>"""
