"""cffi reads the C headers. What Python must still repeat of C, the compiler checks here."""

import gc
import subprocess
import sysconfig
from contextlib import suppress

import numpy as np

import crocket
from common import ROOT
from crocket import scene, spheres
from crocket._bindings.library import ffi, lib
from crocket._bindings.structs import new_options
from crocket._dispatch import shortcuts


def compile_claims(includes, claims):
    folders = sysconfig.get_path("include"), np.get_include(), crocket.include_dir()
    lines = [f'#include "{name}"' for name in includes]
    lines += [f'_Static_assert({claim}, "");' for claim in claims]
    command = ["cc", "-fsyntax-only", *(f"-I{folder}" for folder in folders), "-x", "c", "-"]
    done = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_cffi_lays_out_every_struct_as_the_compiler_does():
    claims = []
    for name in (name for name in ffi.list_types()[1] if name.startswith("crocket_")):
        with suppress(ffi.error):  # an opaque one has no size
            claims.append(f"sizeof(struct {name}) == {ffi.sizeof(f'struct {name}')}")
            fields = ffi.typeof(f"struct {name}").fields
            claims += [f"offsetof(struct {name}, {n}) == {field.offset}" for n, field in fields]
    assert len(claims) > 250
    compile_claims(sorted(crocket.include_dir().glob("crocket/*.h")), claims)


def test_the_repeated_constants_are_the_headers():
    for status in crocket.IkStatus:
        assert status == getattr(lib, f"CROCKET_IK_{status.name}")
    for prefix, kind in ("PLAN", crocket.PlanStatus), ("CAUSE", crocket.PlanCause):
        own = {f"CROCKET_{prefix}_{member.name}": member for member in kind}
        assert own == {n: getattr(lib, n) for n in dir(lib._opened) if f"CROCKET_{prefix}_" in n}
    mark = f'!__builtin_strcmp(CROCKET_SPHERES_MARK, "{spheres._MARK.decode()}")'
    compile_claims(["crocket/crocket.h"], [f"CROCKET_WHOLE == {scene.WHOLE}U", mark])


def test_the_shortcuts_number_the_fields_of_their_tuples_alike():
    claims = [
        f"{field.upper()} == {place}"
        for kind in (shortcuts.Recipe, shortcuts.Slot, shortcuts.Condition)
        for place, field in enumerate(kind._fields)
    ]
    compile_claims([ROOT / "python" / "shortcut" / "recipe.c"], claims)


def test_a_struct_keeps_what_it_points_to():
    locks = [{"joint": b"joint %d" % k * 9, "value": k} for k in range(50)]
    options = new_options("crocket_robot_options", locks=locks, gravity=(1, 2, 3))
    gc.collect()
    in_freed_memory = [ffi.new("char[]", b"x" * size) for size in range(1000)]
    assert [ffi.string(options[0].locks[k].joint) for k in range(50)] == [x["joint"] for x in locks]
    assert list(options[0].gravity[0:3]) == [1, 2, 3]
    del in_freed_memory
