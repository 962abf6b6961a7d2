"""Random MJCF models that use every spelling which the reader knows, and the files of assets."""

import struct

import numpy as np

SHAPES = {"sphere": 1, "capsule": 2, "ellipsoid": 3, "cylinder": 2, "box": 3}
SHORTCUTS = ("general", "motor", "position", "velocity", "intvelocity")
CLASSES = ("main", "outer", "inner", "other")
# A prism on an L, which is not convex.
OUTLINE = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)]
VERTICES = np.array([(x + 0.3 * z, y, z) for z in (0, 0.5) for x, y in OUTLINE]) / 10
FACES = [
    *((0, i + 1, i) for i in range(1, 5)),
    *((6, 6 + i, 7 + i) for i in range(1, 5)),
    *((i, (i + 1) % 6, 6 + (i + 1) % 6) for i in range(6)),
    *((i, 6 + (i + 1) % 6, 6 + i) for i in range(6)),
]


def spelt(value):
    return value if isinstance(value, str) else " ".join(map(str, np.ravel(value).tolist()))


def element(tag, *children, **attributes):
    """An attribute that is None is left out, and a final underscore is dropped from its name."""
    given = [f' {key.rstrip("_")}="{spelt(v)}"' for key, v in attributes.items() if v is not None]
    return f"<{tag}{''.join(given)}>\n{''.join(children)}</{tag}>\n"


def write_meshes(folder):
    corners = [struct.pack("<12fH", 0, 0, 0, *VERTICES[list(f)].ravel(), 0) for f in FACES]
    (folder / "ell.stl").write_bytes(bytes(80) + struct.pack("<I", len(FACES)) + b"".join(corners))
    lines = [f"v {spelt(v)}" for v in VERTICES] + [f"f {spelt(np.add(f, 1))}" for f in FACES]
    (folder / "ell.obj").write_text("\n".join(lines) + "\n")
    numbers = VERTICES.astype("<f4").tobytes() + np.array(FACES, "<i4").tobytes()
    (folder / "ell.msh").write_bytes(struct.pack("<4i", len(VERTICES), 0, 0, len(FACES)) + numbers)


class RandomModel:
    def __init__(self, seed, has_meshes=False):
        self.rng, self.has_meshes = np.random.default_rng(seed), has_meshes
        self.names = {kind: [] for kind in ("body", "scalar", "ball", "geom", "site", "tendon")}
        self.meshes = [f"mesh{i}" for i in range(4)] * has_meshes
        world = [self.body(depth=0) for _ in range(3)]
        mocap = element("body", self.site(), name="target", mocap="true", **self.placement())
        sections = [
            self.settings(),
            self.defaults(),
            element("asset", *map(self.mesh, self.meshes)),
            element("worldbody", self.geom(), world[0], self.framed(world[1]), mocap),
            element("worldbody", self.framed(self.geom()), world[2]),
            self.contacts(),
            element("tendon", self.tendon(), self.tendon()),
            self.equalities(),
            element("actuator", *(self.actuator(f"a{i}") for i in range(8))),
            self.sensors(),
            element("keyframe", element("key"), element("key", name="k", qvel=[1], mpos=[1, 2, 3])),
        ]
        self.text = element("mujoco", *self.rng.permutation(sections), model="random")

    def pick(self, choices):
        return list(choices)[self.rng.integers(len(choices))]

    def maybe(self, value, chance=0.4):
        return value if self.rng.random() < chance else None

    def some(self, chance=0.4, **attributes):
        return {key: self.maybe(value, chance) for key, value in attributes.items()}

    def positive(self, count=1):
        return self.rng.uniform(0.1, 1, count).round(3)

    def signed(self, count=1):
        return self.rng.uniform(-1, 1, count).round(3)

    def partial(self, most):
        return self.positive(self.rng.integers(1, most + 1))

    def range(self):
        return self.positive(2) * [-1, 1]

    def name(self, kind):
        self.names[kind].append(f"{kind}{len(self.names[kind])}")
        return self.names[kind][-1]

    def two(self, kind):
        return self.rng.choice(self.names[kind], 2, replace=False).tolist()

    def classy(self):
        return self.maybe(self.pick(CLASSES))

    def orientation(self):
        widths = {"quat": 4, "axisangle": 4, "xyaxes": 6, "zaxis": 3, "euler": 3}
        spelling = self.pick(widths)
        return {spelling: self.maybe(40 * self.signed(widths[spelling]), 0.8)}

    def placement(self):
        return {"pos": self.maybe(self.signed(3), 0.8), **self.orientation()}

    def softness(self, suffix=""):
        return self.some(**{f"solref{suffix}": self.partial(2), f"solimp{suffix}": self.partial(4)})

    def framed(self, child):
        if self.rng.random() < 0.6:
            return child
        return self.framed(element("frame", child, childclass=self.classy(), **self.placement()))

    def settings(self):
        compiler = self.some(
            angle="radian",
            eulerseq=self.pick(["zyx", "XYZ", "zXz"]),
            inertiafromgeom="true",
            inertiagrouprange=[0, 2],
            boundmass=self.positive(),
            boundinertia=self.positive() / 100,
            settotalmass=[14],
            alignfree="true",
            fitaabb="true",
        )
        flags = self.some(warmstart="disable", eulerdamp="disable", refsafe="disable")
        flags |= self.some(0.2, gravity="disable", filterparent="disable")
        option = self.some(timestep=self.positive() / 100, gravity=self.signed(3), cone="elliptic")
        option |= self.some(integrator="implicitfast", impratio=[3], magnetic=self.signed(3))
        option |= self.some(iterations=[4], ls_iterations=[9], tolerance=[1e-3], ls_tolerance=[0.2])
        return element("compiler", **compiler) + element(
            "option", element("flag", **flags), **option
        )

    def coordinate(self):
        forces = {
            key: self.positive() for key in ("stiffness", "damping", "frictionloss", "margin")
        }
        own = self.some(actuatorfrcrange=self.range(), **forces)
        return own | self.softness("limit") | self.softness("friction")

    def surface(self, frictions):
        own = self.some(condim=[self.pick([1, 3, 4, 6])], friction=self.partial(frictions))
        return own | self.some(margin=self.positive(), gap=self.positive()) | self.softness()

    def class_contents(self):
        contents = [
            element("joint", **self.coordinate(), **self.some(axis=self.signed(3))),
            element("geom", **self.surface(3), **self.orientation(), **self.some(density=[300])),
            element("site", **self.some(size=self.partial(3)), **self.orientation()),
            element("pair", **self.surface(5)),
            element("equality", **self.softness()),
            element("tendon", **self.coordinate()),
            element("mesh", **self.some(scale=self.positive(3))),
            *(self.drive(kind) for kind in self.rng.choice(SHORTCUTS, 2, replace=False)),
        ]
        return [part for part in contents if self.rng.random() < 0.7]

    def defaults(self):
        inner = element("default", *self.class_contents(), class_="inner")
        outer = element("default", inner, *self.class_contents(), class_="outer")
        other = element("default", *self.class_contents(), class_="other")
        return element("default", outer, *self.class_contents(), other)

    def mesh(self, name):
        source = self.pick(
            [{"file": f"ell.{kind}"} for kind in ("stl", "obj", "msh")]
            + [{"vertex": VERTICES, "face": FACES}, {"vertex": VERTICES}]
        )
        mode = self.pick(["legacy", "exact", "convex", "shell"])
        scale = self.positive(3) * self.pick([[3, 3, 3], [-3, 3, 3]])
        own = self.some(scale=scale, refpos=self.signed(3), refquat=self.signed(4))
        return element("mesh", name=name, class_=self.classy(), inertia=mode, **source, **own)

    def shape(self):
        kind = self.pick(SHAPES)
        if kind != "sphere" and self.rng.random() < 0.3:
            return {"type": kind, "size": self.positive(2), "fromto": self.signed(6)}
        return {"type": kind, "size": self.positive(SHAPES[kind]), **self.placement()}

    def geom(self, group=0):
        shape = self.shape()
        if self.has_meshes and self.rng.random() < 0.5:
            kind = self.pick(["mesh", "mesh", "sphere", "cylinder", "box", "ellipsoid"])
            shape = {"type": kind, "mesh": self.pick(self.meshes), **self.placement()}
            shape |= self.some(fitscale=[1.5])
        elif shape["type"] != "ellipsoid":
            shape |= self.some(shellinertia="true")
        own = self.some(mass=self.positive(), contype=[6], conaffinity=[0], priority=[2])
        own |= self.surface(3) | shape
        return element("geom", name=self.name("geom"), class_=self.classy(), group=[group], **own)

    def site(self):
        return element("site", name=self.name("site"), class_=self.classy(), **self.shape())

    def joint(self, kind):
        own = self.coordinate() | self.some(pos=self.signed(3), armature=self.positive())
        if kind == "ball":
            own |= {"name": self.name("ball"), "range": self.maybe([0, 2])}
        else:
            own |= self.some(ref=self.signed(), springref=self.signed(), actuatorgravcomp="true")
            own |= {"name": self.name("scalar"), "axis": self.signed(3), "range": self.range()}
            own |= self.some(0.2, limited="false")
        return self.framed(element("joint", type=kind, class_=self.classy(), **own))

    def inertial(self):
        moments = 1 + self.positive(3)
        if self.rng.random() < 0.5:
            own = {"fullinertia": [*moments, *self.signed(3) / 20]}
        else:
            own = {"diaginertia": moments, **self.orientation()}
        return element("inertial", pos=self.signed(3), mass=self.positive(), **own)

    def body(self, depth):
        kinds = [[], ["hinge"], ["slide"], ["slide", "hinge", "hinge"]]
        kinds += [["ball"], ["slide", "ball"]]
        joints = [
            self.joint(kind) for kind in (self.pick(kinds) if depth < 2 else ["hinge", "slide"])
        ]
        is_free = depth == 0 and not joints and self.rng.random() < 0.8
        parts = [self.framed(self.geom()), self.framed(self.site())]
        parts += [self.maybe(self.framed(self.inertial())) or ""]
        parts += [self.framed(self.geom(self.pick([0, 3]))) for _ in range(self.rng.integers(3))]
        children = (
            0 if depth == 2 or (is_free and self.names["scalar"]) else self.rng.integers(1, 3)
        )
        parts += [self.framed(self.body(depth + 1)) for _ in range(children)]
        own = {"childclass": self.classy(), "gravcomp": self.maybe(self.positive())}
        parts = [element("freejoint")] * is_free + joints + list(self.rng.permutation(parts))
        return element("body", *parts, name=self.name("body"), **own, **self.placement())

    def contacts(self):
        geoms, bodies = self.two("geom"), self.two("body")
        pair = element(
            "pair", geom1=geoms[0], geom2=geoms[1], class_=self.classy(), **self.surface(5)
        )
        return element("contact", pair, element("exclude", body1=bodies[0], body2=bodies[1]))

    def tendon(self):
        terms = [element("joint", joint=joint, coef=self.signed()) for joint in self.two("scalar")]
        own = self.coordinate() | self.some(springlength=np.sort(self.partial(2)))
        return element("fixed", *terms, name=self.name("tendon"), range=self.range(), **own)

    def equalities(self):
        def sides(kind, attribute):
            first, second = self.two(kind)
            return {f"{attribute}1": first, f"{attribute}2": self.maybe(second, 0.7)}

        sites = dict(zip(("site1", "site2"), self.two("site"), strict=True))
        weld = self.some(anchor=self.signed(3), relpose=self.signed(7), torquescale=self.positive())
        entries = [
            ("connect", sides("body", "body") | {"anchor": self.signed(3)}),
            ("connect", sites),
            ("weld", sides("body", "body") | weld),
            ("weld", sites),
            ("joint", sides("scalar", "joint") | self.some(polycoef=self.partial(5))),
            ("tendon", sides("tendon", "tendon") | self.some(polycoef=self.partial(5))),
        ]
        return element(
            "equality",
            *(
                element(
                    kind,
                    class_=self.classy(),
                    active=self.maybe("false", 0.1),
                    **own,
                    **self.softness(),
                )
                for kind, own in entries
            ),
        )

    def drive(self, kind, **target):
        own = self.some(gear=self.partial(6), forcerange=self.range())
        own |= self.some(0.2, damping=self.positive()) if "joint" in target else {}
        if kind == "general":
            own |= self.some(
                gainprm=self.partial(3), biasprm=-self.partial(3), dynprm=self.positive()
            )
            own |= self.some(gaintype="affine", biastype="affine", actearly="true")
            own |= self.some(dyntype=self.pick(["none", "integrator", "filter", "filterexact"]))
        elif kind in ("position", "intvelocity"):
            own |= self.some(
                kp=self.positive(), **{self.pick(["kv", "dampratio"]): self.positive()}
            )
            own |= self.some(timeconst=self.positive()) if kind == "position" else {}
        elif kind in ("velocity", "damper"):
            own |= self.some(1 if kind == "damper" else 0.4, kv=self.positive())
        if kind == "position" and "tendon" in target and self.rng.random() < 0.5:
            own["inheritrange"] = self.positive()
        else:
            own["ctrlrange"] = [0, 2] if kind == "damper" else self.maybe(self.range())
        if kind == "intvelocity" and target:
            own["actrange"] = self.range()
        return element(kind, **own, **target)

    def actuator(self, name):
        way, kind = self.pick(
            [("joint", "scalar"), ("tendon", "tendon"), ("jointinparent", "scalar")]
        )
        target = {way: self.pick(self.names[kind]), "name": name, "class_": self.classy()}
        return self.drive(self.pick([*SHORTCUTS, "damper"]), **target)

    def sensors(self):
        def frame(prefix):
            kind = self.pick(["body", "xbody", "geom", "site"])
            return {f"{prefix}type": kind, f"{prefix}name": self.pick(self.names[kind.lstrip("x")])}

        subjects = {
            "touch accelerometer velocimeter gyro force torque magnetometer": {"site": "site0"},
            "jointpos jointvel jointactuatorfrc": {"joint": "scalar0"},
            "tendonpos tendonvel": {"tendon": "tendon1"},
            "actuatorpos actuatorvel actuatorfrc": {"actuator": "a3"},
            "subtreecom subtreelinvel subtreeangmom": {"body": "body1", "cutoff": [2]},
            "framepos framequat framexaxis framelinvel": frame("obj") | frame("ref"),
            "frameyaxis framezaxis frameangvel framelinacc frameangacc": frame("obj"),
            "ballquat ballangvel" * bool(self.names["ball"]): {"joint": "ball0"},
            "contact": {
                self.pick(["body1", "subtree1"]): "body0",
                **self.some(geom2="geom1", num=[3], reduce="maxforce", data="force dist normal"),
            },
        }
        return element(
            "sensor", *(element(k, **own) for kinds, own in subjects.items() for k in kinds.split())
        )
