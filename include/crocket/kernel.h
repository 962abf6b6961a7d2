/* The algorithms, and the kernels that they become for a robot. */
#ifndef CROCKET_KERNEL_H
#define CROCKET_KERNEL_H

#include "robot.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Algorithms and their settings ---- */

/* An algorithm of the registry. Its strings last as long as the process. */
typedef struct crocket_algorithm_info {
    const char *name;
    const char *summary;          /* a few words on what it computes */
    const char *required_setting; /* the key of a setting that it cannot do without, or null */
    bool is_registered;           /* by crocket_register, and so not built in */
    bool grows_with_cube;         /* its code does, with the coordinates of a chain */
    unsigned block_threads;       /* of a planner: the size of block that it is written for; or 0 */
    bool is_iterative; /* its work depends on the problem, so that a count of it says little */
} crocket_algorithm_info;

/* A setting, as a command's help shows it. crocket_setting_describe says more. */
typedef struct crocket_setting_info {
    const char *key;        /* the option's name, without its dashes in front */
    const char *value_name; /* null for a switch, whose value is "", "yes" or "no" */
    const char *summary;
    bool repeats; /* it may be given several times */
} crocket_setting_info;

/* The algorithm numbered `index`, from 0, or null past the end. The built-in ones come first, and
 * then the registered ones. */
const crocket_algorithm_info *crocket_algorithm(int index);

/* The name of formulation `index` of the algorithm named `algorithm`. It is null past the end, and
 * for an unknown algorithm. */
const char *crocket_algorithm_formulation(const char *algorithm, int index);

/* The setting numbered `index` among those of all algorithms, or null past the end. */
const crocket_setting_info *crocket_known_setting(int index);

/* One option for a kernel, as text: {"frame", "tool0"} is --frame tool0. A switch has the value "".
 */
typedef struct crocket_setting {
    const char *key, *value;
} crocket_setting;

/* Whether the algorithm named `algorithm` takes the key of `setting`. Only for the key
 * "formulation" does the value count, and it may be null. For names joined by "+", one is enough.
 */
bool crocket_algorithm_takes(const char *algorithm, crocket_setting setting);

/* A list of `count` settings. A call that takes one has finished with it when it returns. */
typedef struct crocket_settings {
    const crocket_setting *items;
    size_t count;
} crocket_settings;

/* ---- Kernels: one algorithm, folded for one robot ---- */

/* How problems map to threads; docs/tiers.md explains them. */
typedef enum crocket_tier {
    CROCKET_THREAD, /* a thread solves a problem */
    CROCKET_SPLIT,  /* a block solves 32, and its warps share out the work */
    CROCKET_WARP,   /* a warp solves one, or a few */
    CROCKET_BLOCK,  /* a block solves one */
} crocket_tier;

/* "thread", "split", "warp" or "block"; null past the last tier. */
const char *crocket_tier_name(crocket_tier tier);

/* An algorithm with its settings, compiled for one robot. Any number of threads may use it at once.
 * What the calls below return lasts as long as the kernel. */
typedef struct crocket_kernel crocket_kernel;

/* Traces the algorithm named `algorithm` for `robot`, plans each tier, and sets `*kernel`. It needs
 * no GPU. Names joined by "+", as in "rnea+crba", give one kernel that shares their inputs and
 * their common work. `settings` may be null. On failure `*kernel` is null. */
crocket_status crocket_kernel_create(const crocket_robot *robot, const char *algorithm,
                                     const crocket_settings *settings, crocket_kernel **kernel);

/* Releases `kernel`, which may be null. Call it before the robot is destroyed, and after the GPU
 * has finished the kernel's launches and the graphs that hold them are gone. */
void crocket_kernel_destroy(crocket_kernel *kernel);

/* A kernel's name, and what one problem costs in one thread. */
typedef struct crocket_kernel_info {
    const char *name;
    const char *formulation; /* of the first tier that is allowed; the CPU runs this one */
    int port_count;          /* the inputs come first */
    size_t operations;       /* a fused multiply-add is one; a loop's body counts once */
    size_t sincos;           /* angles whose sine or cosine is taken; not among the operations */
    size_t peak_live;        /* the most values that a thread holds at once */
    size_t stages;           /* functions that the emitted code is split into */
} crocket_kernel_info;

/* A tier as a header would have it. */
typedef struct crocket_tier_info {
    const char *formulation;
    const char *left_out;  /* why a header does not have it, or null */
    int threads, problems; /* that work together, and that they solve */
    size_t operations;     /* per problem */
    size_t critical_path;  /* about how many instructions a problem must wait for in turn */
    size_t barriers;       /* on that path */
    size_t shared_memory;  /* elements of T, for those threads */
} crocket_tier_info;

/* The type of a port's elements, or of a value in a trace. */
typedef enum crocket_type {
    CROCKET_REAL, /* the precision that the kernel is run in: T in a header */
    CROCKET_F32,
    CROCKET_F64,
    CROCKET_U32,
    CROCKET_BOOL, /* inside traces only; no port has it */
} crocket_type;

/* Whether a port is read or written, and whether each problem has its own. */
typedef enum crocket_port_kind {
    CROCKET_INPUT,  /* one value of the shape per problem */
    CROCKET_OUTPUT, /* likewise */
    CROCKET_SHARED, /* an input that all problems share */
    CROCKET_TABLE,  /* a shared input with any number of rows, each of the shape */
} crocket_port_kind;

/* The most axes of a port, and the most ports of a kernel. */
enum { CROCKET_MAX_RANK = 4, CROCKET_MAX_PORTS = 64 };

/* Values for one input: `count` rows of the port's width. No rows means random values. */
typedef struct crocket_samples {
    const double *values;
    size_t count;
} crocket_samples;

/* What a port's numbers mean, where the commands or a binding treat them specially. */
typedef enum crocket_port_role {
    CROCKET_ROLE_NONE,          /* plain numbers; also every port that a derivative adds */
    CROCKET_ROLE_CONFIGURATION, /* reals, whose last axis is the n_q coordinates */
    CROCKET_ROLE_POSE,          /* reals: one or more poses */
    CROCKET_ROLE_SCENE_TABLE,   /* the table that crocket_scenes_write fills */
    CROCKET_ROLE_SCENE_INDEX,   /* one u32 input: which scene of that table a problem is in */
    CROCKET_ROLE_TRUTH,         /* a u32 output that is 1 for true and 0 for false */
    CROCKET_ROLE_STATUS,        /* a u32 output that is 0 if solved, and otherwise says why not */
    CROCKET_ROLE_STEPWISE,      /* reals that move in steps, so that their derivative is zero */
} crocket_port_role;

/* An input or an output of a kernel. Element (i, j) of a matrix is number
 * i * strides[0] + j * strides[1] of the port's `width`. */
typedef struct crocket_port_info {
    const char *name;
    crocket_port_kind kind;
    crocket_type type;
    bool is_configuration; /* holds coordinates, to which the joint limits apply */
    bool is_often_shared;  /* so benchmarks and `crocket tune` give all problems one row */
    size_t width;          /* elements per problem, or per row of a table */
    int rank;              /* the axes in `shape`; 0 for a single number */
    size_t shape[CROCKET_MAX_RANK], strides[CROCKET_MAX_RANK]; /* in elements */
    crocket_samples typical; /* what tuning and benchmarks use unless they are given samples */
    crocket_port_role role;
    /* The key of a repeating setting, if the port has an item for each of its values; else null. */
    const char *item_setting;
    int item_axis;      /* the place in `shape` of the axis over those items */
    bool has_item_axis; /* false if a single item goes without it; `item_axis` is where it would be
                         */
} crocket_port_info;

/* The name and the costs of `kernel`. */
const crocket_kernel_info *crocket_kernel_describe(const crocket_kernel *kernel);

/* How `kernel` runs in `tier`. It is null for a tier that the settings do not allow, unless that is
 * the thread tier and stands in for them. */
const crocket_tier_info *crocket_kernel_tier(const crocket_kernel *kernel, crocket_tier tier);

/* Warning number `index` from tracing `kernel`, such as which links it does not check. It is null
 * past the end. */
const char *crocket_kernel_warning(const crocket_kernel *kernel, int index);

/* The port of `kernel` at the place `port`, from 0, or null past the end. The inputs come first. A
 * run takes its buffers in this order. */
const crocket_port_info *crocket_kernel_port(const crocket_kernel *kernel, int port);

/* The place of the port called `name`, or -1 if there is none. */
int crocket_kernel_find_port(const crocket_kernel *kernel, const char *name);

/* The place of the first port with this role, or -1 if there is none. */
int crocket_kernel_find_role(const crocket_kernel *kernel, crocket_port_role role);

/* Sets `*dumped` to the IR as text, which the caller frees with crocket_free. With `rolled` it is
 * that of CROCKET_STAGE_SELECT, and otherwise that of CROCKET_STAGE_UNROLL. */
crocket_status crocket_kernel_dump(const crocket_kernel *kernel, bool rolled, char **dumped);

/* The compiler's stages, in order; docs/tour.md follows one algorithm through them. */
typedef enum crocket_stage {
    CROCKET_STAGE_RECORD,        /* the graph as it was traced */
    CROCKET_STAGE_DIFFERENTIATE, /* with the derivative that the settings ask for */
    CROCKET_STAGE_SELECT,        /* with only the outputs that they ask for */
    CROCKET_STAGE_UNROLL,        /* with nodes for each joint, in place of fields and scans */
    CROCKET_STAGE_PLAN,          /* each tier's schedule */
    CROCKET_STAGE_EMIT,          /* each tier's CUDA */
    CROCKET_STAGE_TUNE,          /* the candidates that a tuning would start with, on an H200 */
} crocket_stage;

/* "record", "differentiate" and so on; null past the last. */
const char *crocket_stage_name(crocket_stage stage);

/* Sets `*dumped` to the result of `stage` as text, which the caller frees with crocket_free. It
 * needs no GPU. The text is for people, and its form may change. */
crocket_status crocket_kernel_dump_stage(const crocket_kernel *kernel, crocket_stage stage,
                                         char **dumped);

/* ---- Inverse kinematics; docs/ik.md explains it ---- */

/* The values of ik_solve's output `status`. */
typedef enum crocket_ik_status {
    CROCKET_IK_SOLVED,
    CROCKET_IK_NOT_REACHED,
    CROCKET_IK_IN_COLLISION, /* reached, but never free */
    CROCKET_IK_INVALID,      /* an input is not valid */
} crocket_ik_status;

/* ---- Planning; docs/planning.md explains it ---- */

/* The values of a planner's output `status`. */
typedef enum crocket_plan_status {
    CROCKET_PLAN_SOLVED,
    CROCKET_PLAN_NOT_FOUND, /* the budget ran out */
    CROCKET_PLAN_BAD_END,   /* an end is in collision, or out of reach */
    CROCKET_PLAN_INVALID,   /* an input is not valid */
} crocket_plan_status;

/* The values of its output `cause`, which says why a problem is not solved. */
typedef enum crocket_plan_cause {
    CROCKET_CAUSE_NONE,
    CROCKET_CAUSE_BUDGET,       /* the search's iterations, or a line's waypoints, ran out */
    CROCKET_CAUSE_OUT_OF_REACH, /* of a pose; or a line would need a jump of the joints */
    CROCKET_CAUSE_PAST_LIMIT,   /* the output `pair` starts with the coordinate */
    CROCKET_CAUSE_HITS_SCENE,   /* `pair` is the sphere and the obstacle */
    CROCKET_CAUSE_HITS_ITSELF,  /* `pair` is the two spheres */
    CROCKET_CAUSE_TILTED,       /* the frame that is to stay level is not */
    CROCKET_CAUSE_INVALID,      /* an input is not valid */
    CROCKET_CAUSE_CANNOT_STOP,  /* a moving start cannot brake freely and within the limits */
    CROCKET_CAUSE_TOO_HEAVY, /* somewhere on the path that was found, gravity passes a torque limit
                              */
} crocket_plan_cause;

/* The values of its output `where`, which says which part of the problem has that cause. */
typedef enum crocket_plan_place {
    CROCKET_PLACE_NONE,
    CROCKET_PLACE_START,
    CROCKET_PLACE_RETREAT,
    CROCKET_PLACE_PATH, /* what a search finds, or the line of follow_line */
    CROCKET_PLACE_APPROACH,
    CROCKET_PLACE_GOAL,
    CROCKET_PLACE_VIA, /* plus the via-point's number */
} crocket_plan_place;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
