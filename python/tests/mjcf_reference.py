"""Compares the mechanism that crocket reads from an MJCF with the model that MuJoCo compiles."""

import mujoco
import numpy as np

OBJECT = mujoco.mjtObj
KINDS = {
    "body": (OBJECT.mjOBJ_BODY, "nbody"),
    "joint": (OBJECT.mjOBJ_JOINT, "njnt"),
    "geom": (OBJECT.mjOBJ_GEOM, "ngeom"),
    "site": (OBJECT.mjOBJ_SITE, "nsite"),
    "hfield": (OBJECT.mjOBJ_HFIELD, "nhfield"),
    "tendon": (OBJECT.mjOBJ_TENDON, "ntendon"),
    "actuator": (OBJECT.mjOBJ_ACTUATOR, "nu"),
}
ALIKE = """qpos0 qpos_spring body_parentid body_mocapid body_pos body_quat body_gravcomp
jnt_type jnt_bodyid jnt_qposadr jnt_dofadr jnt_pos jnt_axis jnt_stiffness jnt_margin jnt_solref
jnt_solimp jnt_actgravcomp dof_jntid dof_bodyid dof_parentid dof_frictionloss dof_solref dof_solimp
geom_type geom_bodyid geom_contype geom_conaffinity geom_priority geom_condim geom_friction
geom_solref geom_solimp geom_margin geom_gap site_type site_bodyid site_pos site_quat site_size
hfield_nrow hfield_ncol hfield_size hfield_data tendon_stiffness tendon_frictionloss tendon_margin
tendon_solref_lim tendon_solimp_lim tendon_solref_fri tendon_solimp_fri
actuator_gear actuator_dyntype actuator_actadr actuator_actearly"""
RANGES = {
    "jnt_range": "jnt_limited",
    "jnt_actfrcrange": "jnt_actfrclimited",
    "tendon_range": "tendon_limited",
    "tendon_actfrcrange": "tendon_actfrclimited",
    "actuator_ctrlrange": "actuator_ctrllimited",
    "actuator_forcerange": "actuator_forcelimited",
    "actuator_actrange": "actuator_actlimited",
}
EXACT = 1e-10
# MuJoCo keeps vertices in float32, and stops its search for principal axes at about 1e-6 rad.
ROUNDED = 1e-5


def rotation(quaternion):
    matrix = np.zeros(9)
    mujoco.mju_quat2Mat(matrix, np.asarray(quaternion, float))
    return matrix.reshape(3, 3)


def tensor(quaternion, moments):
    return rotation(quaternion) * moments @ rotation(quaternion).T


def is_distinct(moments):
    """Otherwise the principal axes are anyone's choice."""
    return np.diff(np.sort(moments)).min() > 1e-2 * max(moments)


class Comparison:
    """`ours` is what `crocket info --mechanism --json` prints, with null for an absent limit."""

    def __init__(self, ours, model, tolerance=EXACT):
        self.ours, self.model, self.tolerance = ours, model, tolerance
        self.arrays = {name: np.array(values, float) for name, values in ours["arrays"].items()}
        self.differences = []

    def expect(self, name, got, want, tolerance=None):
        got, want = np.ravel(got).astype(float), np.ravel(want).astype(float)
        tolerance = tolerance or self.tolerance
        if got.shape != want.shape:
            self.differences.append(f"{name} has {got.size} numbers, not {want.size}")
            return
        wrong = ~np.isclose(got, want, rtol=tolerance, atol=tolerance, equal_nan=True)
        if wrong.any():
            at = wrong.argmax()
            self.differences.append(f"{name}[{at}] is {got[at]}, not {want[at]}")

    def array(self, name, want=None, tolerance=None):
        want = getattr(self.model, name) if want is None else want
        self.expect(name, self.arrays[name], want, tolerance)

    def items(self, kind):
        return self.ours["items"].get(kind, [])

    def names(self):
        for kind, (code, count) in KINDS.items():
            rows = range(getattr(self.model, count))
            want = [mujoco.mj_id2name(self.model, code, i) or "" for i in rows]
            if (got := [item["name"] for item in self.items(kind)]) != want:
                self.differences.append(f"the names of {kind} are {got}, not {want}")

    def options(self):
        option, off = self.model.opt, mujoco.mjtDisableBit
        for name in ("timestep", "magnetic", "impratio", "tolerance", "ls_tolerance", "cone"):
            self.array(f"opt_{name}", getattr(option, name))
        self.array("opt_iterations", option.iterations)
        self.array("opt_ls_iterations", option.ls_iterations)
        self.array("opt_gravity", option.gravity * (not option.disableflags & off.mjDSBL_GRAVITY))
        if "refusal" not in self.ours:
            self.array("opt_implicitfast", option.integrator != mujoco.mjtIntegrator.mjINT_EULER)
        for name in ("eulerdamp", "warmstart", "refsafe", "filterparent"):
            bit = getattr(off, f"mjDSBL_{name.upper()}")
            self.array(f"flag_{name}", not option.disableflags & bit)

    def ranges(self):
        for name, limited in RANGES.items():
            want = np.where(
                getattr(self.model, limited)[:, None], getattr(self.model, name), np.nan
            )
            want[abs(want) > 1e12] = np.nan
            if name == "jnt_range":
                want[self.model.jnt_type == int(mujoco.mjtJoint.mjJNT_BALL), 0] = np.nan
            self.array(name, want)

    def masses(self):
        model, ours = self.model, self.arrays
        self.array("body_ipos")
        for b in range(1, model.nbody):
            mass, scale = model.body_mass[b] or 1, model.body_inertia[b].max() or 1
            self.expect(f"body_mass {b}", ours["body_mass"][b] / mass, model.body_mass[b] / mass)
            got = tensor(ours["body_iquat"][b], ours["body_inertia"][b])
            want = tensor(model.body_iquat[b], model.body_inertia[b])
            self.expect(f"inertia {b}", got / scale, want / scale, ROUNDED)
            if is_distinct(model.body_inertia[b]):
                self.expect(f"body_iquat {b}", ours["body_iquat"][b], model.body_iquat[b], 1e-3)

    def geoms(self):
        """A mesh that only shows is not read, so its geom is not moved to the mesh's centre."""
        model, ours = self.model, self.arrays
        starts = np.r_[0, np.cumsum(ours["mesh_vertnum"])].astype(int)
        for g in range(model.ngeom):
            if model.geom_type[g] != int(mujoco.mjtGeom.mjGEOM_MESH):
                for name in ("geom_pos", "geom_quat", "geom_size"):
                    self.expect(f"{name} {g}", ours[name][g], getattr(model, name)[g])
            elif model.geom_contype[g] or model.geom_conaffinity[g]:
                own, theirs = int(ours["geom_dataid"][g]), model.geom_dataid[g]
                first = model.mesh_vertadr[theirs]
                want = model.mesh_vert[first : first + model.mesh_vertnum[theirs]]
                if (graph := model.mesh_graphadr[theirs]) >= 0:  # the hull's, if it has one
                    count = model.mesh_graph[graph]
                    want = want[model.mesh_graph[graph + 2 + count : graph + 2 + 2 * count]]
                got = ours["mesh_vert"][starts[own] : starts[own + 1]]
                ways = np.random.default_rng(0).normal(size=(3, 50))
                self.expect(f"geom_pos {g}", ours["geom_pos"][g], model.geom_pos[g])
                self.expect(
                    f"the support of geom {g}",
                    (got @ rotation(ours["geom_quat"][g]).T @ ways).max(0),
                    (want @ rotation(model.geom_quat[g]).T @ ways).max(0),
                )

    def pairs(self):
        """MuJoCo sorts them."""
        model, ours = self.model, self.arrays
        theirs = np.c_[model.pair_geom1, model.pair_geom2].tolist()
        order = sorted(range(model.npair), key=theirs.__getitem__)
        own = sorted(range(len(ours["pair_geom"])), key=ours["pair_geom"].tolist().__getitem__)
        self.expect("pair_geom", ours["pair_geom"][own], [theirs[i] for i in order])
        for field in ("dim", "friction", "solref", "solimp", "margin", "gap"):
            name = f"pair_{field}"
            self.expect(name, ours[name][own], getattr(model, name)[order])
        signatures = sorted(min(pair) * 65536 + max(pair) for pair in ours["exclude_body"])
        self.expect("exclude_body", signatures, sorted(model.exclude_signature))

    def tendons(self):
        model = self.model
        if (model.wrap_type == int(mujoco.mjtWrap.mjWRAP_JOINT)).all():
            for name in ("tendon_num", "wrap_objid", "wrap_prm", "tendon_lengthspring"):
                self.array(name)

    def anchors(self, e):
        """The bodies of a connect or a weld, and a position and a rotation in each."""
        model, data = self.model, self.model.eq_data[e]
        sides = [model.eq_obj1id[e], model.eq_obj2id[e]]
        if model.eq_objtype[e] == int(OBJECT.mjOBJ_SITE):
            frames = [(model.site_pos[s], rotation(model.site_quat[s])) for s in sides]
            return model.site_bodyid[sides], frames
        if model.eq_type[e] == int(mujoco.mjtEq.mjEQ_CONNECT):
            return sides, [(data[:3], None), (data[3:6], None)]
        return sides, [(data[3:6], rotation(data[6:10])), (data[:3], np.eye(3))]

    def equalities(self):
        model, ours = self.model, self.arrays
        active = np.flatnonzero(model.eq_active0)
        for name in ("eq_type", "eq_solref", "eq_solimp"):
            self.array(name, getattr(model, name)[active])
        for own, e in zip(range(len(ours["eq_type"])), active, strict=False):
            if model.eq_type[e] > int(mujoco.mjtEq.mjEQ_WELD):
                self.expect(
                    "eq_objid", ours["eq_objid"][own], [model.eq_obj1id[e], model.eq_obj2id[e]]
                )
                self.expect("eq_polycoef", ours["eq_polycoef"][own], model.eq_data[e, :5])
                continue
            bodies, frames = self.anchors(e)
            self.expect("eq_objid", ours["eq_objid"][own], bodies)
            if model.eq_type[e] == int(mujoco.mjtEq.mjEQ_WELD):
                self.expect("eq_torquescale", ours["eq_torquescale"][own], model.eq_data[e, 10])
            for got, (position, turn) in zip(
                ours["eq_anchors"][own].reshape(2, 12), frames, strict=True
            ):
                self.expect(
                    f"the position of anchor {e}", got[9:], position, max(self.tolerance, 1e-8)
                )
                if turn is not None:
                    self.expect(
                        f"the rotation of anchor {e}", got[:9], turn, max(self.tolerance, 1e-8)
                    )

    def actuators(self):
        model, ours = self.model, self.arrays
        self.array("actuator_objid", model.actuator_trnid[:, 0])
        gains = model.actuator_gainprm[:, :3].copy()
        gains[model.actuator_gaintype == int(mujoco.mjtGain.mjGAIN_FIXED), 1:] = 0
        self.array("actuator_gainprm", gains)
        biases = model.actuator_biasprm[:, :3] * (model.actuator_biastype != 0)[:, None]
        by_ratio = ours["actuator_dampratio"] != 0
        self.expect("damped by a ratio", biases[by_ratio, 2] < 0, by_ratio[by_ratio])
        biases[by_ratio, 2] = 0
        self.array("actuator_biasprm", biases)
        filtered = model.actuator_dyntype > int(mujoco.mjtDyn.mjDYN_INTEGRATOR)
        self.expect(
            "timeconst", ours["actuator_timeconst"][filtered], model.actuator_dynprm[filtered, 0]
        )

    def reflected(self):
        """What actuators add to their targets is there already."""
        model = self.model
        sums = {
            name: getattr(model, name).copy()
            for name in ("dof_armature", "dof_damping", "tendon_damping")
        }
        for a, item in enumerate(self.items("actuator")):
            target, square = model.actuator_trnid[a, 0], model.actuator_gear[a, 0] ** 2
            if item.get("object_type") == "joint":
                sums["dof_armature"][model.dof_jntid == target] += (
                    square * model.actuator_armature[a]
                )
                sums["dof_damping"][model.dof_jntid == target] += square * model.actuator_damping[a]
            elif item.get("object_type") == "tendon":
                sums["tendon_damping"][target] += square * model.actuator_damping[a]
        for name, want in sums.items():
            self.array(name, want)

    def sensors(self):
        model = self.model
        for name in ("sensor_objid", "sensor_refid", "sensor_adr", "sensor_dim"):
            self.array(name)
        for s, item in enumerate(self.items("sensor")):
            kind = mujoco.mjtSensor(model.sensor_type[s]).name.removeprefix("mjSENS_").lower()
            got = [item["type"].replace("jointactuator", "jointact"), item["name"]]
            got += [
                item.get(key, "").replace("subtree", "xbody")
                for key in ("object_type", "reference_type")
            ]
            codes = (model.sensor_objtype[s], model.sensor_reftype[s])
            want = [
                kind,
                model.sensor(s).name,
                *(mujoco.mju_type2Str(code) or "" for code in codes),
            ]
            if got != want:
                self.differences.append(f"sensor {s} is {got}, not {want}")
            if kind == "contact":
                own = [
                    self.arrays[name][s] for name in ("sensor_data", "sensor_reduce", "sensor_num")
                ]
                self.expect(f"sensor {s}", own, model.sensor_intprm[s])
            else:
                self.expect(
                    f"sensor_cutoff {s}", self.arrays["sensor_cutoff"][s], model.sensor_cutoff[s]
                )

    def keys(self):
        for field in ("qpos", "qvel", "act", "ctrl", "mpos", "mquat"):
            name = f"key_{field}"
            self.array(name, getattr(self.model, name)[: len(self.items("key"))])


def differences(ours, model, tolerance=EXACT):
    comparison = Comparison(ours, model, tolerance)
    comparison.names()
    if comparison.differences:
        return comparison.differences
    for name in ALIKE.split():
        comparison.array(name)
    parts = "options ranges masses geoms pairs tendons equalities actuators reflected keys"
    for part in parts.split() + ["sensors"] * ("sensor_refusal" not in ours):
        getattr(comparison, part)()
    return comparison.differences
