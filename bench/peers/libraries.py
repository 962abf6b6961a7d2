"""Who takes part, with which settings, and what each cannot do."""

from dataclasses import dataclass

from .cases import CLOSED_FORM, DERIVATIVES, KINEMATICS, LARGE_BATCH, ROBOTS, WORK

FEW_BATCHES = (1, 1024, LARGE_BATCH)


@dataclass(frozen=True)
class Library:
    title: str
    adapter: str
    package: str  # Empty for what is not installed from a package.
    work: tuple[str, ...]
    settings: str
    gpu: bool = True
    ours: bool = False
    # Slow compilers get a process for each kind of work, and the others one for each robot.
    process_per_work: bool = False
    process_per_batch: tuple[str, ...] = ()  # The work that is slower still.
    beyond_large_batch: str = ""  # Why it stops at LARGE_BATCH, if it does.
    slow_to_compile: tuple[str, ...] = ()  # The work that it does at FEW_BATCHES only.
    needs_cuda: bool = False  # The others can be tested on the CPU.
    fixed_base_only: bool = False
    lacks: str = "it has no such call"


CPU_LIMIT = f"the CPU is timed up to {LARGE_BATCH} problems"

LIBRARIES = {
    "crocket": Library(
        "crocket",
        "crocket_torch",
        "crocket",
        tuple(WORK),
        "PyTorch tensors, and `only` for the outputs that are asked for. It tunes itself.",
        ours=True,
    ),
    "crocket-jax": Library(
        "crocket, JAX",
        "crocket_jax",
        "crocket",
        tuple(WORK),
        "The same under `jax.jit`.",
        ours=True,
        beyond_large_batch="it is here for the time of a call, which at this size is the kernel's",
    ),
    "grid": Library(
        "GRiD",
        "grid_torch",
        "grid-rbd",
        CLOSED_FORM,
        "Its PyTorch operators, without their autograd wrappers. The best of 8 block sizes, "
        "and the better algorithm where it has two.",
        beyond_large_batch="its binding pins host memory for every buffer of the largest batch; "
        "see its header",
        needs_cuda=True,
        lacks="it has no IK solver, and checks collisions only in CUDA functions",
    ),
    "grid-header": Library(
        "GRiD, header",
        "grid_header",
        "grid-rbd",
        CLOSED_FORM,
        "The kernels of its header, launched from C++ on inputs packed beforehand. The best of "
        "3 tiers and 8 block sizes, and the better algorithm where it has two.",
        needs_cuda=True,
        lacks="it has no IK solver, and its collision functions were not tried",
    ),
    "pytorch-kinematics": Library(
        "pytorch-kinematics",
        "pytorch_kinematics",
        "pytorch-kinematics",
        (*KINEMATICS, "ik"),
        "The serial chain alone. The better of eager and `torch.compile`. "
        "IK has 32 seeds and up to 30 iterations.",
        process_per_work=True,
        fixed_base_only=True,
    ),
    "mjx": Library(
        "MJX",
        "mjx",
        "mujoco-mjx",
        CLOSED_FORM,
        "`jit` and `vmap` of only the stages needed, on a model without geometry, with fixed "
        "links fused and a dense mass matrix. Derivatives by `jacfwd`.",
        process_per_work=True,
        process_per_batch=DERIVATIVES,
        slow_to_compile=DERIVATIVES,
    ),
    "frax": Library(
        "frax",
        "frax",
        "frax",
        CLOSED_FORM,
        "`jit` and `vmap`. Derivatives by `jacfwd`.",
        process_per_work=True,
        slow_to_compile=DERIVATIVES,
    ),
    "crocket-cpu": Library(
        "crocket, CPU",
        "crocket_numpy",
        "crocket",
        tuple(WORK),
        "NumPy arrays in float32, on all cores.",
        gpu=False,
        ours=True,
        beyond_large_batch=CPU_LIMIT,
    ),
    "pin": Library(
        "Pinocchio",
        "pinocchio",
        "pin",
        CLOSED_FORM,
        "float64. `rneaInParallel` and `abaInParallel` on all cores, or on one if that is faster. "
        "The rest has no batched call, and is a Python loop on one core.",
        gpu=False,
        beyond_large_batch=CPU_LIMIT,
        lacks="it has no IK solver, and its general collision checker was not tried",
    ),
    "vamp": Library(
        "VAMP",
        "vamp",
        "",
        ("collision",),
        "The check behind its `validate`, called from a C++ loop on all cores, or on one if that "
        "is faster. Its vector lanes serve one edge, so here they hold the same configuration.",
        gpu=False,
        beyond_large_batch=CPU_LIMIT,
    ),
}


def reason_to_skip(library: Library, robot: str, work: str, batch: int, every_batch: bool) -> str:
    if work not in library.work:
        return library.lacks
    if library.fixed_base_only and ROBOTS[robot].floating:
        return "it has no floating base"
    if batch > LARGE_BATCH and library.beyond_large_batch:
        return library.beyond_large_batch
    if work in library.slow_to_compile and batch not in FEW_BATCHES and not every_batch:
        return "each batch size costs a long compilation; `--every-batch` runs it"
    return ""
