"""What the library's status codes become. A wrong shape is a ValueError, and a wrong dtype,
device or keyword a TypeError."""


class CrocketError(Exception):
    """Any failure that the library reports."""


class BadInputError(CrocketError, ValueError):
    """A file cannot be read, or a name is not the robot's."""


class BadUsageError(CrocketError, ValueError):
    """No robot could make this argument or option right."""


class UnsupportedError(CrocketError):
    """The algorithm cannot serve this robot, or has no such derivative."""


class NoCudaError(CrocketError, RuntimeError):
    """The driver, a GPU or NVRTC is missing."""


class CudaError(CrocketError, RuntimeError):
    """CUDA reported an error, or a kernel gave a wrong answer."""


class TracingError(CrocketError, TypeError):
    """A function does something that `crocket.trace` cannot record. The message gives its line."""


class NotSolvedError(CrocketError):
    """A planner's result was used, and is not solved. The message says why."""


class CrocketWarning(UserWarning):
    """The category of all of crocket's warnings."""
