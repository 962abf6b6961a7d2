"""The package declares C's structs by hand, and its C code XLA's and Python's. The compiler
checks them all."""

import ctypes
import re
import subprocess
import sys
import sysconfig

import pytest

import crocket
from common import ROOT
from crocket import _buffers, _library, _shortcuts, _structs, errors


def compile_claims(includes, claims, *flags):
    lines = [f'#include "{name}"' for name in (*includes, "stddef.h")]
    lines += [f'_Static_assert({claim}, "");' for claim in claims]
    command = ["cc", "-fsyntax-only", *flags, "-x", "c", "-"]
    done = subprocess.run(command, input="\n".join(lines), text=True, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_structs_and_constants_are_the_headers():
    only_read = re.compile(r"Info|Candidate")  # so they may leave out their last fields
    claims = []
    for name, value in vars(_structs).items():
        if name.isupper() and isinstance(value, int):
            claims.append(f"CROCKET_{name} == {value}U")
        elif hasattr(value, "_fields_"):
            struct = "crocket" + re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name)
            for field, kind in value._fields_:
                claims.append(f"offsetof({struct}, {field}) == {getattr(value, field).offset}")
                claims.append(f"sizeof (({struct} *)0)->{field} == {ctypes.sizeof(kind)}")
            if not only_read.search(name):
                claims.append(f"sizeof({struct}) == {ctypes.sizeof(value)}")
    claims += [f"CROCKET_IK_{status.name} == {status.value}" for status in crocket.IkStatus]
    statuses = {
        errors.BadInputError: "BAD_INPUT",
        errors.BadUsageError: "BAD_USAGE",
        errors.UnsupportedError: "UNSUPPORTED",
        errors.NoCudaError: "NO_CUDA",
        errors.CudaError: "CUDA_FAILED",
        MemoryError: "OUT_OF_MEMORY",
        KeyboardInterrupt: "INTERRUPTED",
    }
    claims += [f"CROCKET_{statuses[kind]} == {code}" for code, kind in _library._ERRORS.items()]
    assert len(claims) > 250
    compile_claims(["crocket/crocket.h"], claims, f"-I{crocket.include_dir()}")


# Our struct and XLA's, then our fields and XLA's.
XLA_STRUCTS = {
    ("xla_version", "Api_Version"): "major major_version minor minor_version",
    ("xla_metadata", "Metadata"): "version api_version traits traits",
    ("xla_metadata_extension", "Metadata_Extension"): "base.type extension_base.type "
    "metadata metadata",
    ("xla_error_request", "Error_Create_Args"): "message message code errc",
    ("xla_stream_request", "Stream_Get_Args"): "context ctx stream stream",
    ("xla_api", "Api"): "create_error XLA_FFI_Error_Create get_stream XLA_FFI_Stream_Get",
    ("xla_buffer", "Buffer"): "dtype dtype data data rank rank dimensions dims",
    ("xla_string", "ByteSpan"): "chars ptr length len",
    ("xla_call", "CallFrame"): "extensions extension_start api api context ctx "
    "operands.at args.args results.at rets.rets attributes.count attrs.size "
    "attributes.types attrs.types attributes.values attrs.attrs",
}
XLA_CONSTANTS = {
    "MAJOR_VERSION": "API_MAJOR",
    "METADATA_EXTENSION": "Extension_Metadata",
    "STRING_ATTRIBUTE": "AttrType_STRING",
    "F64": "DataType_F64",
    "NOT_FOUND": "Error_Code_NOT_FOUND",
    "INTERNAL": "Error_Code_INTERNAL",
}


def test_the_handlers_declarations_are_xlas():
    jax = pytest.importorskip("jax")
    claims = [f"(int)XLA_{ours} == (int)XLA_FFI_{theirs}" for ours, theirs in XLA_CONSTANTS.items()]
    for (ours, theirs), fields in XLA_STRUCTS.items():
        for our, their in zip(fields.split()[::2], fields.split()[1::2], strict=True):
            claims.append(f"offsetof({ours}, {our}) == offsetof(XLA_FFI_{theirs}, {their})")
    includes = ["xla/ffi/api/c_api.h", ROOT / "python" / "xla" / "ffi.h"]
    compile_claims(includes, claims, f"-I{jax.ffi.include_dir()}")


PYTHON_CONSTANTS = {
    "ONE_ARGUMENT": "METH_O",
    "FAST_CALL": "METH_FASTCALL",
    "FORMAT": "PyBUF_FORMAT",
    "STRIDES": "PyBUF_STRIDES",
    "EQUAL": "Py_EQ",
}


def test_the_shortcuts_declarations_are_pythons():
    """A prototype that differed would clash with Python's own."""
    claims = [f"PYTHON_{ours} == {theirs}" for ours, theirs in PYTHON_CONSTANTS.items()]
    claims.append("sizeof(python_buffer) == sizeof(Py_buffer)")
    for field in ("buf", "ndim", "format", "shape", "strides"):
        claims.append(f"offsetof(python_buffer, {field}) == offsetof(Py_buffer, {field})")
    for ours, theirs in {
        "name": "name",
        "function": "meth",
        "flags": "flags",
        "doc": "doc",
    }.items():
        claims.append(f"offsetof(python_method, {ours}) == offsetof(PyMethodDef, ml_{theirs})")
    for recipe in (_shortcuts.Recipe, _shortcuts.Slot, _shortcuts.Condition, _buffers.Layout):
        claims += [f"{field.upper()} == {place}" for place, field in enumerate(recipe._fields)]
    folders = sysconfig.get_path("include"), crocket.include_dir()
    includes = ["Python.h", *(ROOT / "python" / "shortcut").glob("*.c")]
    limit = ["-DPy_LIMITED_API=0x030B0000"] if sys.version_info >= (3, 11) else []
    compile_claims(includes, claims, *limit, *(f"-I{folder}" for folder in folders))
