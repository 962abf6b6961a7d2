"""The methods' signatures against the C registry, and what `help`, an editor and two type checkers
make of them."""

import inspect
import json
import pydoc
import re
import shutil
import subprocess
import sys
from ast import literal_eval
from pathlib import Path

import jedi
import pytest

import crocket
from common import BUILT_IN, NATIVE, ROBOTS, ROOT, TOOL
from crocket._bindings.library import decoded, decoded_or_none, lib, listed
from crocket._bindings.rules import rules_of
from crocket._bindings.settings import keyword_of, known_settings

FOR_KERNELS = {"name", "derivative", "of", "wrt"}
USAGE = {
    keyword_of(decoded(info.key)): f"{decoded_or_none(info.value_name)} {decoded(info.summary)}"
    for info in listed(lib.crocket_known_setting)
}


def parameters_of(algorithm):
    return dict(list(inspect.signature(getattr(crocket.Robot, algorithm)).parameters.items())[1:])


def keywords_of(algorithm):
    return {n: p for n, p in parameters_of(algorithm).items() if p.kind is p.KEYWORD_ONLY}


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_a_method_has_the_keywords_of_the_registry_and_no_others(algorithm):
    rules, settings = rules_of(algorithm), known_settings(algorithm).keys()
    inputs = {*rules.switches, *rules.needs, *rules.listed_in}
    implied = {s for own in rules.switches.values() for s in own} | {*rules.lengths.values()}
    inputs |= rules.lengths.keys() - ({"tau"} if algorithm != "rollout" else set())
    assert (settings - implied - FOR_KERNELS) | inputs <= parameters_of(algorithm).keys()
    shaped = {"plan_motion": {"target", "via"}, "optimal_control": {"target"}}.get(algorithm, set())
    assert keywords_of(algorithm).keys() <= settings | inputs | shaped


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_a_keyword_has_the_type_and_the_default_of_its_setting(algorithm):
    rules, settings = rules_of(algorithm), known_settings(algorithm)
    for name, parameter in keywords_of(algorithm).items():
        kinds = set(re.findall(r"\w+", parameter.annotation)) - {"None"}
        if name not in settings or name in rules.always_inputs or name == "goals":
            assert kinds & {"Values", "Scene"}, name
            continue
        setting = settings[name]
        assert (kinds == {"bool"}) == setting.is_switch, name
        assert bool(kinds & {"Names", "Sequence"}) == setting.repeats, name
        if (algorithm, name) != ("simulate", "dt"):  # which only a rollout takes as an input
            assert ("Values" in kinds) == setting.may_be_input, name
        if setting.kind == lib.CROCKET_VALUE_COUNT and not setting.may_be_input:
            assert kinds == {"int"}, name
        for choice in re.findall(r"'(\w+)'", parameter.annotation):
            assert choice in USAGE[name], name
        if stated := re.search(r"\(default ([\d.,e-]+)\)", USAGE[name]):
            assert parameter.default == literal_eval(stated[1]), name


# What else an algorithm needs, for each of its defaults to count.
COMPANIONS = {
    "rollout": "--steps 2 --dt 0.1 --contact",
    "optimal_control": f"--steps 2 --dt 0.1 --frame {TOOL} --obstacles",
    "ik_solve": "--solutions 2 --com",
    "plan_path": f"--level {TOOL}",
    "time_path": f"--waypoints 3 --collision-free --attach {TOOL}",
    "follow_line": f"--attach {TOOL}",
    "plan_motion": f"--frame {TOOL} --level {TOOL} --attach {TOOL} --retreat 0,0,1",
}


def traced(algorithm, options):
    robot = ROBOTS / "quadruped.xml" if algorithm == "simulate" else ROBOTS / "ur5_spheres.urdf"
    line = [NATIVE / "crocket", "dump", robot, algorithm, "--stage", "record"]
    line += COMPANIONS.get(algorithm, "").split()
    line += [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_giving_the_defaults_changes_no_kernel(algorithm):
    keywords = keywords_of(algorithm)
    required = {name: TOOL for name, p in keywords.items() if p.default is p.empty}
    required = {name: TOOL for name in required.keys() - {"steps", "dt"}}  # which are companions
    defaults = {
        name: ",".join(map(str, p.default)) if isinstance(p.default, tuple) else p.default
        for name, p in keywords.items()
        if not any(p.default is nothing for nothing in (None, False, p.empty))
    }
    if algorithm == "time_path":
        del defaults["optimise_rounds"]  # which cannot go with deviation
    if defaults:
        is_same = traced(algorithm, required | defaults) == traced(algorithm, required)
        assert is_same, defaults


def public_functions():
    from crocket.training import VectorEnv

    for each in (VectorEnv, *(getattr(crocket, name) for name in crocket.__all__)):
        members = inspect.getmembers(each) if isinstance(each, type) else [("", each)]
        for name, member in members:
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and (name[:1] != "_" or name == "__init__"):
                yield function


def test_help_shows_every_keyword_with_its_meaning():
    for function in public_functions():
        signature = inspect.signature(function)
        assert "Unpack" not in str(signature), f"{function} needs @spelt_out"
        for name in signature.parameters if hasattr(function, "__signature__") else ():
            assert name in ("self", "cls") or f" {name}: " in function.__doc__, (function, name)
    text = " ".join(pydoc.render_doc(crocket.Robot.ik_solve, renderer=pydoc.plaintext).split())
    assert "pos_tol: 'Values' = 0.0001" in text
    assert "pos_tol: The error in position to reach, in metres." in text
    assert inspect.signature(crocket.Robot).parameters["floating_base"].default is False


def test_the_constructor_guesses_a_misspelt_keyword():
    with pytest.raises(TypeError, match="did you mean 'floating_base'"):
        crocket.Robot(ROBOTS / "ur5.urdf", floating=True)


# ---- Tools that read the stubs ----


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder with the package as a wheel has it. A checkout has no stubs."""
    folder, package = tmp_path_factory.mktemp("project"), Path(crocket.__file__).parent
    shutil.copytree(package, folder / "crocket", ignore=shutil.ignore_patterns("native", "*.pyc"))
    if package == ROOT / "python" / "crocket":
        writer = [sys.executable, ROOT / "python" / "signatures.py"]
        subprocess.run([*writer, "--stubs", folder / "crocket"], check=True)
    (folder / "program.py").write_text(PROGRAM)
    return folder


PROGRAM = """\
import numpy as np
from numpy.typing import NDArray

import crocket

robot = crocket.Robot("arm.urdf", floating_base=True, tools=[crocket.Tool("tip", "hand")])
scene, box = crocket.Scene(), crocket.Box((1, 1, 1))
q: NDArray[np.float64] = np.zeros(6)

tau: NDArray[np.float64] = robot.rnea(q, q, 0, armature=0.1, damping="urdf", tier=["warp"])
robot.rnea([0, 1.5], [[0, 1]], (0, 1), force_frame="hand", f_ext=[[[0, 1.0]]]).sum()
robot.ik_solve(q, frame=["a", "b"], pos_tol=q, seeds=8, scene=scene, seeding="descent").pos_err
robot.collision_check(q, scene=scene.table(q), attach=["a", "b"], held=[[box], [box, box]])
robot.plan_motion([0, 1], frame="hand", goals=[crocket.Pose()], margin=(0.1, 0)).explain()
robot.simulate(q, q, steps=2, body_mass=q, sensors=True).sensordata
crocket.view(robot, q, scene=scene).update(held=box, attach="hand")
crocket.fit_spheres("arm.urdf").robot(lock={"finger": 0})

robot.rnea(q, q, q, armatur=0.1)  # wrong
robot.rnea(q, q, q, pos_tol=0.1)  # wrong
robot.rnea(q, q)  # wrong
robot.ik_solve(q)  # wrong
robot.ik_solve(q, frame="hand", seeds=2.5)  # wrong
robot.ik_solve(q, frame="hand", pos_tol="fine")  # wrong
robot.ik_solve(q, frame="hand", seeding="decent")  # wrong
robot.ik_solve(q, frame="hand").pos_error  # wrong
robot.collision_check(q, scene=[box])  # wrong
robot.plan_motion(q, q, max_aceleration=1)  # wrong
text: str = robot.crba(q)  # wrong
crocket.Robot("arm.urdf", floating=True)  # wrong
crocket.view(robot, q, tier="warp")  # wrong
"""
WRONG = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if "# wrong" in line}


def output_of(project, *command):
    line = [sys.executable, "-m", *command, "program.py"]
    return subprocess.run(line, cwd=project, capture_output=True, text=True).stdout


def test_mypy_finds_the_mistakes_and_nothing_else(project):
    unread = "crocket._frameworks.*,crocket._viewer.*,torch.*,jax.*"  # which only takes time
    settings = f"[mypy]\nfollow_imports = silent\n[mypy-{unread}]\nfollow_imports = skip\n"
    (project / "mypy.ini").write_text(settings)
    text = output_of(project, "mypy", "--strict")
    assert set(map(int, re.findall(r"program.py:(\d+): error", text))) == WRONG, text
    assert ".pyi:" not in text, text
    assert 'did you mean "armature"' in text


def test_pyright_finds_the_mistakes_and_nothing_else(project):
    text = output_of(project, "pyright", "--outputjson", "--pythonpath", sys.executable)
    errors = [d for d in json.loads(text)["generalDiagnostics"] if d["severity"] == "error"]
    assert {error["range"]["start"]["line"] + 1 for error in errors} == WRONG, text


def test_an_editor_completes_and_explains_the_keywords(project, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(project / "cache"))

    def typed(text):
        code = f"import crocket\nrobot = crocket.Robot('arm.urdf')\n{text}"
        return jedi.Script(code, project=jedi.Project(project, sys_path=[str(project)]))

    assert {"pos_tol=", "pos_weight="} <= {c.name for c in typed("robot.ik_solve(q, po").complete()}
    assert "mounts=" in [each.name for each in typed("crocket.Robot('a', mo").complete()]
    [signature] = typed("robot.ik_solve(").get_signatures()
    assert [each.name for each in signature.params] == list(parameters_of("ik_solve"))
    assert "pos_tol: Values=0.0001" in signature.to_string()
    [method] = typed("robot.ik_solve").help()
    assert "pos_tol: The error in position to reach" in method.docstring()
