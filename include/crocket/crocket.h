/* crocket: load a robot, trace an algorithm for it, and run it or write it as a CUDA header.
 *
 * - A call that can fail returns a status, and crocket_last_error() says why.
 * - Option structs start with their own size so that they can grow. Zero is every field's default,
 *   and a null pointer stands for a struct of defaults:
 *       crocket_robot_options options = {.size = sizeof options, .joint_order = "file"};
 * - Threads can share handles. What a handle returns by pointer lives as long as the handle.
 * - The library never exits, prints or changes the locale. */
#ifndef CROCKET_CROCKET_H
#define CROCKET_CROCKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define CROCKET_VERSION "0.1.0"

/* ---- Errors ---- */

typedef enum crocket_status {
    CROCKET_OK,
    CROCKET_BAD_INPUT,     /* a file, or a name that the robot does not have */
    CROCKET_BAD_USAGE,     /* an argument or a setting that no robot could make right */
    CROCKET_UNSUPPORTED,   /* this algorithm cannot serve this robot */
    CROCKET_NO_CUDA,       /* the driver, a GPU or NVRTC is missing */
    CROCKET_CUDA_FAILED,   /* CUDA reported an error, or a kernel gave a wrong answer */
    CROCKET_OUT_OF_MEMORY, /* on the host */
} crocket_status;

/* Why the call that this thread has just made failed. A later call that can fail may change it. */
const char *crocket_last_error(void);

/* The version of the library that is linked. */
const char *crocket_version(void);

typedef void crocket_warning_handler(const char *message, void *context);

/* Releases text that the library handed over. */
void crocket_free(char *text);

/* ---- Robots ---- */

enum {
    CROCKET_MAX_FILE_BYTES = 64 << 20,
    CROCKET_MAX_LINKS = 4096,
    CROCKET_MAX_COORDINATES = 256,
    CROCKET_MAX_MOVING_JOINTS = 512, /* mimic followers included */
    CROCKET_MAX_SPHERES = 4096,      /* for the algorithms that use them */
};

typedef struct crocket_robot crocket_robot;

typedef struct crocket_lock {
    const char *joint;
    double value;
} crocket_lock;

typedef struct crocket_robot_options {
    size_t size;
    const char
        *joint_order; /* "grid" (default), "pinocchio", "file", or "a,b,c" ("\," is a comma) */
    const crocket_lock *locks;
    size_t lock_count;
    const double *gravity; /* three numbers; default (0, 0, -9.81) */
    crocket_warning_handler *warn;
    void *warn_context;
    bool floating_base; /* the root link moves freely */
} crocket_robot_options;

/* Read URDF from a file or from memory. The caller destroys the robot. */
crocket_status crocket_robot_load(const char *path, const crocket_robot_options *options,
                                  crocket_robot **robot);
crocket_status crocket_robot_parse(const char *urdf, size_t length,
                                   const crocket_robot_options *options, crocket_robot **robot);
void crocket_robot_destroy(crocket_robot *robot);

typedef struct crocket_robot_info {
    const char *name;
    int n_q, n_v;
    int link_count;
    int joint_count;      /* moving joints, mimic followers included */
    int coordinate_count; /* moving joints that follow no other; the same as n_v */
    int collider_count;
    double mass;
    double gravity[3];
    uint64_t hash; /* of the model, not of its spelling */
} crocket_robot_info;

typedef enum crocket_joint_type {
    CROCKET_FIXED,
    CROCKET_REVOLUTE,
    CROCKET_CONTINUOUS,
    CROCKET_PRISMATIC,
    CROCKET_FLOATING, /* these two are only a link's; see crocket_joint_info */
    CROCKET_PLANAR,
} crocket_joint_type;

/* Links are numbered in file order. */
typedef struct crocket_link_info {
    const char *name;
    int parent;                    /* a link; -1 for the root */
    const char *joint_name;        /* the joint to the parent; null for the root */
    crocket_joint_type joint_type; /* fixed if locked */
    int body;                      /* the moving joint that carries the link; -1 for the world */
    double mass;
} crocket_link_info;

/* Moving joints are numbered depth first, whatever the order of the coordinates. Each has one
 * freedom. A planar joint is three of them: two slides and a turn. A floating joint is six: slides
 * along and turns about its child's x, y and z. Those stay at position zero, and the first carries
 * the pose, which is the seven numbers x y z qx qy qz qw at their common `q_index`. */
typedef struct crocket_joint_info {
    const char *name;
    crocket_joint_type type;
    int parent;           /* a moving joint; -1 for the world */
    int link;             /* the child link */
    int source;           /* the joint whose coordinate drives this one: itself, or its leader */
    int q_index, v_index; /* of that coordinate */
    double multiplier, offset;             /* position = multiplier * q[q_index] + offset */
    double lower, upper, velocity, effort; /* limits; infinite where there is none */
    bool moves_inertia;                    /* false if the coordinate's row of M is always zero */
    int freedom;                           /* 0 to 5 within a floating joint, and else -1 */
    double damping; /* as the URDF gives it, or 0; NaN if it cannot be read */
} crocket_joint_info;

typedef enum crocket_geometry {
    CROCKET_SPHERE,
    CROCKET_BOX,
    CROCKET_CAPSULE,
    CROCKET_CYLINDER,
    CROCKET_MESH,
    CROCKET_PLANE,      /* only in scenes */
    CROCKET_UNREADABLE, /* which matters only to what needs the shape */
} crocket_geometry;

/* A <collision> element. They are numbered in file order. */
typedef struct crocket_collider_info {
    crocket_geometry geometry;
    int link;
    int line;
    double position[3], rotation[9]; /* in the link's frame; column-major */
    double radius;
    double
        half_extents[3]; /* of a box; the last is also half of a capsule's or a cylinder's axis */
    const char *mesh;    /* the file name as written, or null */
    double scale[3];     /* of a mesh */
    const char *problem; /* why it is unreadable, or null */
} crocket_collider_info;

/* These return null for an index out of range. */
const crocket_robot_info *crocket_robot_describe(const crocket_robot *robot);
const crocket_link_info *crocket_robot_link(const crocket_robot *robot, int link);
const crocket_joint_info *crocket_robot_joint(const crocket_robot *robot, int joint);
const crocket_joint_info *crocket_robot_coordinate(const crocket_robot *robot, int coordinate);
const crocket_collider_info *crocket_robot_collider(const crocket_robot *robot, int collider);

/* An SRDF that disables the pairs of links which self collision leaves out when it is given none.
 * The caller frees it with crocket_free. */
crocket_status crocket_robot_srdf(const crocket_robot *robot, char **srdf);

/* ---- Fitting spheres to collision geometry; docs/spheres.md explains it ---- */

enum {
    CROCKET_MAX_SHAPES = 16384,
    CROCKET_MAX_LINK_SHAPES = 256, /* unless all are spheres */
    CROCKET_MAX_MESH_BYTES = 128 << 20,
    CROCKET_MAX_TRIANGLES = 2000000,     /* of all meshes */
    CROCKET_MAX_AREA_IN_BULGES = 100000, /* the surface of all shapes, over max_bulge squared */
};

typedef struct crocket_spheres crocket_spheres;

typedef struct crocket_link_bulge {
    const char *link;
    double max_bulge;
} crocket_link_bulge;

typedef struct crocket_spheres_options {
    size_t size;
    size_t max_spheres; /* for the robot, with those it has; default: as many as it takes */
    double max_bulge;   /* how far a sphere may reach outside its link's shapes; default 0.015 */
    const crocket_link_bulge *link_bulges; /* other limits for some links, such as fingers */
    size_t link_bulge_count;
    double coverage; /* the fraction of each link's surface to aim for; default 0.99 */
    const char *const *package_paths; /* folders that are searched first for package:// */
    size_t package_path_count;
    bool html; /* also make a page that shows the result */
    crocket_warning_handler *warn;
    void *warn_context;
} crocket_spheres_options;

/* Reads a URDF file and its meshes, and writes no file. Meshes need the assimp library; without it
 * they give CROCKET_UNSUPPORTED. The caller destroys the result. */
crocket_status crocket_spheres_fit(const char *path, const crocket_spheres_options *options,
                                   crocket_spheres **spheres);
void crocket_spheres_destroy(crocket_spheres *spheres);

typedef struct crocket_spheres_info {
    const char *urdf; /* the file, with spheres in place of its other collision shapes */
    const char *html; /* or null */
    int link_count;   /* of those that have collision shapes */
    int sphere_count;
} crocket_spheres_info;

typedef struct crocket_spheres_link_info {
    const char *name;
    int fitted, kept; /* spheres that are new, and that the link had */
    double area;      /* of the surface that needed covering */
    double uncovered; /* the fraction of that which is in no sphere */
    double gap;       /* the furthest that a sample of it is from the spheres */
    double bulge;     /* no sphere reaches further than this outside the shapes */
} crocket_spheres_link_info;

const crocket_spheres_info *crocket_spheres_describe(const crocket_spheres *spheres);

/* Null for an index out of range. */
const crocket_spheres_link_info *crocket_spheres_link(const crocket_spheres *spheres, int index);

/* ---- Algorithms and their settings ---- */

typedef struct crocket_algorithm_info {
    const char *name;
    const char *summary;
    const char *required_setting; /* or null */
    bool is_registered;           /* by crocket_register, and so not built in */
    bool grows_with_cube;         /* its code does, with the coordinates of a chain */
} crocket_algorithm_info;

typedef struct crocket_setting_info {
    const char *key;
    const char *value_name; /* null for a switch, whose value is "", "yes" or "no" */
    const char *summary;
    bool repeats;
} crocket_setting_info;

/* These list what is built in and then what is registered, and return null past the end. */
const crocket_algorithm_info *crocket_algorithm(int index);
const char *crocket_algorithm_formulation(const char *algorithm, int index);
const crocket_setting_info *crocket_known_setting(int index);

typedef struct crocket_setting {
    const char *key, *value;
} crocket_setting;

/* Whether the algorithm has the key and, for a formulation, the value. */
bool crocket_algorithm_takes(const char *algorithm, crocket_setting setting);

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

const char *crocket_tier_name(crocket_tier tier); /* null past the last */

typedef struct crocket_kernel crocket_kernel;

/* Names joined by "+", as in "rnea+crba", give one kernel that shares their inputs and their common
 * work. `settings` may be null. The caller destroys the kernel before its robot, and after the GPU
 * has finished its launches and the graphs that hold them are gone. */
crocket_status crocket_kernel_create(const crocket_robot *robot, const char *algorithm,
                                     const crocket_settings *settings, crocket_kernel **kernel);
void crocket_kernel_destroy(crocket_kernel *kernel);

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

typedef enum crocket_type {
    CROCKET_REAL, /* the precision that the kernel is run in: T in a header */
    CROCKET_F32,
    CROCKET_F64,
    CROCKET_U32,
    CROCKET_BOOL, /* inside traces only; no port has it */
} crocket_type;

typedef enum crocket_port_kind {
    CROCKET_INPUT,  /* one value of the shape per problem */
    CROCKET_OUTPUT, /* likewise */
    CROCKET_SHARED, /* an input that all problems share */
    CROCKET_TABLE,  /* a shared input with any number of rows, each of the shape */
} crocket_port_kind;

enum { CROCKET_MAX_RANK = 4, CROCKET_MAX_PORTS = 64 };

/* Values for one input: `count` rows of the port's width. No rows means random values. */
typedef struct crocket_samples {
    const double *values;
    size_t count;
} crocket_samples;

typedef struct crocket_port_info {
    const char *name;
    crocket_port_kind kind;
    crocket_type type;
    bool is_configuration; /* holds coordinates, to which the joint limits apply */
    bool is_often_shared;  /* so benchmarks and `crocket tune` give all problems one row */
    size_t width;          /* elements per problem, or per row of a table */
    int rank;
    size_t shape[CROCKET_MAX_RANK], strides[CROCKET_MAX_RANK]; /* in elements */
    crocket_samples typical; /* what tuning and benchmarks use unless they are given samples */
} crocket_port_info;

const crocket_kernel_info *crocket_kernel_describe(const crocket_kernel *kernel);

/* Null for a tier that the settings do not allow, unless it is the thread tier and stands in. */
const crocket_tier_info *crocket_kernel_tier(const crocket_kernel *kernel, crocket_tier tier);

/* What tracing had to say, such as which links it does not check; null past the end. */
const char *crocket_kernel_warning(const crocket_kernel *kernel, int index);

const crocket_port_info *crocket_kernel_port(const crocket_kernel *kernel, int port);
int crocket_kernel_find_port(const crocket_kernel *kernel, const char *name); /* -1 if none */

/* The IR as text, with its regions rolled or unrolled. The caller frees it with crocket_free. */
crocket_status crocket_kernel_dump(const crocket_kernel *kernel, bool rolled, char **dumped);

/* ---- Scenes: the obstacles of the collision algorithms; docs/collision.md explains them ---- */

enum {
    CROCKET_SCENE_WIDTH = 20, /* reals in a row of the table */
    CROCKET_MAX_SCENE_ROWS = 1 << 24,
    CROCKET_OBSTACLE_GROUPS = 24,
};

typedef struct crocket_obstacle {
    crocket_geometry geometry; /* a sphere, box, capsule, cylinder or plane */
    uint32_t groups;           /* a set, for the input `may_touch` */
    double position[3];
    double quaternion[4]; /* w x y z, of any length; zero is no rotation */
    double radius;
    double half_extents[3]; /* as in crocket_collider_info */
    const char *name;       /* or null */
} crocket_obstacle;

/* Unlike other handles, it must not be read by one thread while another sets it. */
typedef struct crocket_scenes crocket_scenes;

/* Each scene has room for `capacity` obstacles, or for those that the JSON gives it if they are
 * more. The caller destroys the scenes. */
crocket_status crocket_scenes_create(size_t scene_count, size_t capacity, crocket_scenes **scenes);
crocket_status crocket_scenes_load(const char *path, size_t capacity, crocket_scenes **scenes);
crocket_status crocket_scenes_parse(const char *json, size_t length, size_t capacity,
                                    crocket_scenes **scenes);
void crocket_scenes_destroy(crocket_scenes *scenes);

/* Replaces a scene's obstacles, or on failure changes nothing. */
crocket_status crocket_scenes_set(crocket_scenes *scenes, size_t scene,
                                  const crocket_obstacle *obstacles, size_t count);

size_t crocket_scenes_count(const crocket_scenes *scenes);

/* Null past the end. It lasts until that scene is set. */
const crocket_obstacle *crocket_scenes_obstacle(const crocket_scenes *scenes, size_t scene,
                                                size_t index);

/* The table for the port `scenes`, in host memory. Its number of rows never changes. */
uint32_t crocket_scenes_rows(const crocket_scenes *scenes);
crocket_status crocket_scenes_write(const crocket_scenes *scenes, crocket_type precision,
                                    void *table);

/* ---- Inverse kinematics; docs/ik.md explains it ---- */

/* The values of ik_solve's output `status`. */
typedef enum crocket_ik_status {
    CROCKET_IK_SOLVED,
    CROCKET_IK_NOT_REACHED,
    CROCKET_IK_IN_COLLISION, /* reached, but never free */
    CROCKET_IK_INVALID,      /* an input is not valid */
} crocket_ik_status;

/* ---- Running ---- */

/* Element e of problem p is data[p * problem_stride + e * element_stride]. A table's rows follow
 * one another without gaps. An output must not overlap another buffer. */
typedef struct crocket_buffer {
    void *data;            /* null for an output that is not wanted, which is then not computed */
    size_t problem_stride; /* 0 shares an input among all problems */
    size_t element_stride;
    const uint32_t *rows; /* for a table: its length, in the same kind of memory as the data */
} crocket_buffer;

/* x[problem][element], as NumPy and PyTorch hold it. */
static inline crocket_buffer crocket_in_rows(const void *data, size_t width) {
    crocket_buffer buffer = {(void *)data, width, 1, NULL};
    return buffer;
}

/* x[element][problem]. */
static inline crocket_buffer crocket_in_columns(const void *data, size_t batch) {
    crocket_buffer buffer = {(void *)data, 1, batch, NULL};
    return buffer;
}

/* One input for all problems. */
static inline crocket_buffer crocket_for_all(const void *data) {
    return crocket_in_rows(data, 0);
}

/* The GPUs that CUDA offers; 0 without a driver. */
int crocket_device_count(void);

typedef enum crocket_backend {
    CROCKET_AUTO,       /* CUDA if there is a GPU, and otherwise the CPU */
    CROCKET_CPU,        /* the interpreter */
    CROCKET_CUDA,       /* compiled by NVRTC for the device */
    CROCKET_CPU_ROLLED, /* the interpreter on the trace as recorded: slower, and the same bits */
} crocket_backend;

/* What preparing does, and so a launch that is not ready; docs/tuning.md explains it. */
typedef enum crocket_tune_mode {
    CROCKET_TUNE_ONCE,       /* take the cache's result, or else tune */
    CROCKET_TUNE_NEVER,      /* take the cache's result, or else the cost model's choice */
    CROCKET_TUNE_AGAIN,      /* tune, and replace the cache's result */
    CROCKET_TUNE_EVERYTHING, /* the same, but time every candidate */
} crocket_tune_mode;

typedef struct crocket_progress {
    const char *name;      /* of the kernel */
    int finished, planned; /* candidates; the plan grows as results come in */
    double seconds;
    double best_microseconds; /* 0 until one is timed */
    bool is_done;
} crocket_progress;

typedef struct crocket_run_options {
    size_t size;
    crocket_backend backend;
    crocket_type precision; /* CROCKET_F32 (default) or CROCKET_F64 */
    void *stream;           /* a cudaStream_t or CUstream; default: CUDA's null stream */
    const int *device;      /* CUDA's ordinal; default: the stream's, else this thread's, else 0 */

    crocket_tune_mode tune;
    double tune_seconds;            /* the budget of one tuning; default 20 */
    const crocket_samples *samples; /* typical inputs to time with, one per port; or null */

    /* The callbacks run on the calling thread, and must not run or prepare the same kernel. */
    crocket_warning_handler *warn;
    void *warn_context;
    /* Gets `warn_context`. If it returns false, the tuning ends as if its budget had. */
    bool (*progress)(const crocket_progress *progress, void *context);
} crocket_run_options;

/* Runs `batch` problems held in host memory, one buffer per port, and waits for the results.
 * It first waits for the stream, if one is given. */
crocket_status crocket_kernel_run(const crocket_kernel *kernel, const crocket_run_options *options,
                                  size_t batch, const crocket_buffer *buffers);

/* Queues `batch` problems held in device memory on the stream. The first launch for a device,
 * precision, layout and range of batch sizes compiles and tunes, or reads the cache. On the CPU it
 * is crocket_kernel_run. */
crocket_status crocket_kernel_launch(const crocket_kernel *kernel,
                                     const crocket_run_options *options, size_t batch,
                                     const crocket_buffer *buffers);

/* How one kind of launch runs, and what else was tried. It lives as long as its kernel. */
typedef struct crocket_tuning crocket_tuning;

/* Does that work now. Launches on this device, in this precision and with strides of these kinds
 * then never allocate, compile or wait, at any batch size, so they can be captured in a graph. Each
 * takes what was prepared for the nearest size. Of a buffer's address only whether it is null
 * counts. `tuning` may be null, and gets null on the CPU. */
crocket_status crocket_kernel_prepare(const crocket_kernel *kernel,
                                      const crocket_run_options *options, size_t batch,
                                      const crocket_buffer *buffers, const crocket_tuning **tuning);

/* ---- Tuning results and benchmarks ---- */

typedef enum crocket_verdict {
    CROCKET_TIMED,      /* it gave the interpreter's bits, and has a time */
    CROCKET_CHECKED,    /* it gave the interpreter's bits */
    CROCKET_WRONG,      /* it did not */
    CROCKET_FAILED,     /* it could not be compiled, loaded or launched */
    CROCKET_UNFINISHED, /* the budget ended while it was compiling */

} crocket_verdict;

const char *crocket_verdict_name(crocket_verdict verdict); /* null past the last */

typedef struct crocket_candidate {
    /* What it is, as the settings of these names would say; 0 is no budget, and no cap. */
    crocket_tier tier;
    const char *formulation, *staging;
    int threads, problems, budget, max_registers;

    crocket_verdict verdict;
    double microseconds;              /* per launch, if timed */
    int block_problems, shared_bytes; /* per block */
    int registers, local_bytes;       /* per thread, if it was loaded */
} crocket_candidate;

typedef struct crocket_tuning_info {
    const char *device;
    size_t batch;                   /* at which the candidates were timed */
    size_t least_batch, most_batch; /* the range that it serves */
    int candidate_count;            /* the winner comes first, then the others by their times */
    int pruned_count;               /* others, which were not tried */
    double seconds;                 /* that the tuning took */
    bool is_from_cache;
} crocket_tuning_info;

/* These return null for a null tuning, and for an index out of range. */
const crocket_tuning_info *crocket_tuning_describe(const crocket_tuning *tuning);
const crocket_candidate *crocket_tuning_candidate(const crocket_tuning *tuning, int index);

typedef enum crocket_layout {
    CROCKET_ROWS,    /* x[problem][element] */
    CROCKET_COLUMNS, /* x[element][problem] */
} crocket_layout;

typedef struct crocket_bench_result {
    size_t size;         /* set by the caller */
    double microseconds; /* per launch */
    const crocket_tuning *tuning;
    const crocket_candidate *candidate; /* the one that ran */
} crocket_bench_result;

/* Times the kernel on a GPU as a launch would run it, on the options' samples or random inputs. It
 * fails unless every output equals the interpreter's. */
crocket_status crocket_kernel_bench(const crocket_kernel *kernel,
                                    const crocket_run_options *options, size_t batch,
                                    crocket_layout layout, crocket_bench_result *result);

/* ---- The cache ---- */

/* Compiles the promising candidates for another machine's GPU into the cache, and counts them. It
 * needs no GPU, and takes buffers as crocket_kernel_prepare does. `architecture` is the compute
 * capability, as in 87 for sm_87. */
crocket_status crocket_kernel_compile(const crocket_kernel *kernel,
                                      const crocket_run_options *options, size_t batch,
                                      const crocket_buffer *buffers, int architecture, int *count);

typedef struct crocket_cache_entry {
    const char *path;
    size_t bytes;
    int64_t last_used;   /* in seconds since 1970 */
    bool is_tuning;      /* a tuning record; otherwise a compiled kernel */
    const char *problem; /* why it cannot be used, or null */
    /* For a usable tuning record, and otherwise null. */
    const char *robot, *algorithm, *precision, *layout, *compiler;
    const crocket_tuning_info *tuning;
    const crocket_candidate *winner;
} crocket_cache_entry;

/* The cache's folder, which need not exist. The caller frees it with crocket_free. */
crocket_status crocket_cache_folder(char **folder);

/* Shows each entry, the most recently used first. An entry lasts only for that call. */
crocket_status crocket_cache_list(void (*show)(const crocket_cache_entry *entry, void *context),
                                  void *context);

/* Removes every entry, and no other file. */
crocket_status crocket_cache_clear(void);

/* ---- Headers ---- */

typedef struct crocket_header_options {
    size_t size;
    const char *name_space;               /* inside crocket::robots, unless it has a "::" */
    const crocket_kernel *const *kernels; /* none means the default algorithms */
    size_t kernel_count;
    crocket_settings settings; /* for the default algorithms and for `kinematics` */
    bool kinematics;           /* adds frame_poses(q, poses), in float, with quaternions */
    const char *end_effector;  /* implies `kinematics`; adds ee_pose and ee_pose_jacobian */
    crocket_warning_handler *warn;
    void *warn_context;
    /* Shown each tier of each kernel as it goes into the header, with `warn_context`. */
    void (*on_function)(const crocket_kernel *kernel, crocket_tier tier,
                        const crocket_tier_info *info, void *context);
    /* If set, each tier is emitted as it ran fastest on this GPU. That is judged at `tuned_batch`,
     * or for 0 at whatever sizes the cache has results for, and failing that at 1024. */
    const crocket_run_options *tuned;
    size_t tuned_batch;
    crocket_layout tuned_layout;
} crocket_header_options;

/* The text of a self-contained CUDA header. The caller frees it with crocket_free. */
crocket_status crocket_generate(const crocket_robot *robot, const crocket_header_options *options,
                                char **header);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
