"""The structs and constants of crocket.h. A test compares each with the header."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)

REAL, F32, F64, U32 = range(4)
INPUT, OUTPUT, SHARED, TABLE = range(4)
CPU, CUDA = 1, 2
ROWS, COLUMNS = range(2)
SPHERE, BOX, CAPSULE, CYLINDER, MESH, PLANE = range(6)
TUNE_ONCE, TUNE_NEVER, TUNE_AGAIN, TUNE_EVERYTHING = range(4)
LOWER_LIMIT, UPPER_LIMIT, VELOCITY_LIMIT, EFFORT_LIMIT = range(4)
MAX_FILE_BYTES = 64 << 20
MAX_RANK = 4
SCENE_WIDTH = 20
OBSTACLE_GROUPS = 24
NOTE_NAME, NOTE_USER = range(2)
WHOLE = c_size_t(-1).value

WarningHandler = CFUNCTYPE(None, c_char_p, c_void_p)


class Lock(Structure):
    _fields_ = (("joint", c_char_p), ("value", c_double))


class Placement(Structure):
    _fields_ = (
        ("position", c_double * 3),
        ("rpy", c_double * 3),
        ("quaternion", c_double * 4),
        ("rotation", c_double * 9),
    )


class Mount(Structure):
    _fields_ = (
        ("path", c_char_p),
        ("on", c_char_p),
        ("placement", Placement),
        ("prefix", c_char_p),
        ("srdf_path", c_char_p),
        ("urdf", c_char_p),
        ("srdf", c_char_p),
        ("urdf_length", c_size_t),
        ("srdf_length", c_size_t),
    )


class Tool(Structure):
    _fields_ = (("name", c_char_p), ("on", c_char_p), ("placement", Placement))


class Limit(Structure):
    _fields_ = (("joint", c_char_p), ("kind", c_int), ("value", c_double))


class RobotOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("joint_order", c_char_p),
        ("locks", POINTER(Lock)),
        ("lock_count", c_size_t),
        ("gravity", POINTER(c_double)),
        ("warn", WarningHandler),
        ("warn_context", c_void_p),
        ("floating_base", c_bool),
        ("base", POINTER(Placement)),
        ("mounts", POINTER(Mount)),
        ("mount_count", c_size_t),
        ("tools", POINTER(Tool)),
        ("tool_count", c_size_t),
        ("limits", POINTER(Limit)),
        ("limit_count", c_size_t),
    )


class RobotInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("n_q", c_int),
        ("n_v", c_int),
        ("link_count", c_int),
        ("joint_count", c_int),
        ("coordinate_count", c_int),
        ("collider_count", c_int),
        ("mass", c_double),
        ("gravity", c_double * 3),
        ("hash", c_uint64),
    )


class LinkInfo(Structure):
    _fields_ = (("name", c_char_p),)


class JointInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("parent", c_int),
        ("link", c_int),
        ("source", c_int),
        ("q_index", c_int),
        ("v_index", c_int),
        ("multiplier", c_double),
        ("offset", c_double),
        ("lower", c_double),
        ("upper", c_double),
        ("velocity", c_double),
        ("effort", c_double),
        ("moves_inertia", c_bool),
        ("freedom", c_int),
    )


class ColliderInfo(Structure):
    _fields_ = (
        ("geometry", c_int),
        ("link", c_int),
        ("line", c_int),
        ("position", c_double * 3),
        ("rotation", c_double * 9),
        ("radius", c_double),
    )


class AlgorithmInfo(Structure):
    _fields_ = (("name", c_char_p), ("summary", c_char_p))


class SettingInfo(Structure):
    _fields_ = (
        ("key", c_char_p),
        ("value_name", c_char_p),
        ("summary", c_char_p),
        ("repeats", c_bool),
    )


class Setting(Structure):
    _fields_ = (("key", c_char_p), ("value", c_char_p))


class Settings(Structure):
    _fields_ = (("items", POINTER(Setting)), ("count", c_size_t))


class KernelInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("formulation", c_char_p),
        ("port_count", c_int),
        ("operations", c_size_t),
    )


class Samples(Structure):
    _fields_ = (("values", c_void_p), ("count", c_size_t))


class PortInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("kind", c_int),
        ("type", c_int),
        ("is_configuration", c_bool),
        ("is_often_shared", c_bool),
        ("width", c_size_t),
        ("rank", c_int),
        ("shape", c_size_t * MAX_RANK),
        ("strides", c_size_t * MAX_RANK),
    )


class Obstacle(Structure):
    _fields_ = (
        ("geometry", c_int),
        ("groups", c_uint32),
        ("position", c_double * 3),
        ("quaternion", c_double * 4),
        ("radius", c_double),
        ("half_extents", c_double * 3),
        ("name", c_char_p),
    )


class SceneSpan(Structure):
    _fields_ = (("first_row", c_size_t), ("count", c_size_t), ("capacity", c_size_t))


class Buffer(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("problem_stride", c_size_t),
        ("element_stride", c_size_t),
        ("rows", c_void_p),
    )


class RunOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_int),
        ("precision", c_int),
        ("stream", c_void_p),
        ("device", POINTER(c_int)),
        ("tune", c_int),
        ("tune_seconds", c_double),
        ("samples", POINTER(Samples)),
        ("warn", WarningHandler),
        ("warn_context", c_void_p),
        ("progress", c_void_p),
        ("is_interrupted", c_void_p),
    )


class Candidate(Structure):
    _fields_ = (
        ("tier", c_int),
        ("formulation", c_char_p),
        ("staging", c_char_p),
        ("threads", c_int),
        ("problems", c_int),
        ("budget", c_int),
        ("max_registers", c_int),
        ("verdict", c_int),
        ("microseconds", c_double),
    )


class TuningInfo(Structure):
    _fields_ = (
        ("device", c_char_p),
        ("batch", c_size_t),
        ("least_batch", c_size_t),
        ("most_batch", c_size_t),
        ("candidate_count", c_int),
        ("pruned_count", c_int),
        ("seconds", c_double),
        ("is_from_cache", c_bool),
    )


class HeaderOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name_space", c_char_p),
        ("kernels", POINTER(c_void_p)),
        ("kernel_count", c_size_t),
        ("settings", Settings),
        ("kinematics", c_bool),
        ("end_effector", c_char_p),
        ("warn", WarningHandler),
        ("warn_context", c_void_p),
        ("on_function", c_void_p),
        ("tuned", POINTER(RunOptions)),
        ("tuned_batch", c_size_t),
        ("tuned_layout", c_int),
    )
