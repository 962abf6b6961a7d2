/* What the tests share. Everything made here ends with the test. */
#pragma once

#include "backend/driver/gpu.h"
#include "fake_cuda/driver.h"
#include "tune/candidates.h"
#include "util/hash.h"
#include "util/text.h"

#include <check.h>
#include <crocket/trace.h>

/* ---- runner.c ---- */

extern arena *test_memory;

/* Adds a case whose tests have `test_memory`, and an empty cache in $T/cache. */
TCase *new_case(Suite *suite, const char *name);

/* At the start of a test that calls what may raise. */
#define FAIL_ON_RAISE                                                                              \
    job work;                                                                                      \
    if (setjmp(*job_begin_without_scratch(&work)))                                                 \
    ck_abort_msg("%s", error_message())

/* Runs a test for _i from 0 to count, or, lacking something, reports it as skipped. */
void add_or_skip(TCase *to, const TTest *test, int count, const char *lacking);
int run_suite(Suite *suite, bool on_all_cores);

/* ---- robots.c ---- */

#define EXPECT_OK(call) ck_assert_msg((call) == CROCKET_OK, "%s", crocket_last_error())
#define EXPECT_CONTAINS(chars, part)                                                               \
    ck_assert_msg(strstr(chars, part), "\"%s\" is not in: %.1500s", part, chars)

/* Those of robots/, and then any in $CROCKET_TEST_ROBOTS, separated by colons. Null past the end.
 */
enum { OWN_ROBOTS = 4 };
const char *robot_path(int index);
int robot_count(void);

const crocket_robot *load_robot(const char *path, const crocket_robot_options *options);
const crocket_robot *parse_robot(const char *urdf, const crocket_robot_options *options);
void collect_warning(const char *message, void *into_text);
const char *last_link(const crocket_robot *robot);

/* A tree of every kind of joint, on any axis, with up to four spheres on a link. */
char *random_urdf(uint64_t seed, int joints, bool with_mimic);
char *chain_urdf(int joints, const char *type);

/* Such a tree with some fifty small spheres more on each link. */
const crocket_robot *beaded_tree(void);

/* Such a tree with a planar and a floating joint in it, on a floating base if the seed is odd. */
const crocket_robot *floating_tree(uint64_t seed, bool with_mimic);

/* An MJCF with the links l0 to l7, and ball joints at a root, off a body's origin, among other
 * joints of one body, and on a free body. */
const crocket_robot *ball_jointed_tree(void);
const crocket_robot *load_floating(const char *path);

/* Only its first joint has limits. */
const crocket_robot *two_joint_arm(void);

/* More joints than a warp has lanes, and eleven branches from one link. */
char *bush_urdf(void);

/* `settings` is "key=value,..." or null. */

const crocket_kernel *make_kernel(const crocket_robot *robot, const char *name,
                                  const char *settings);
const crocket_kernel *trace_kernel(const crocket_robot *robot, const char *name,
                                   crocket_trace_function *function, const char *settings);
const crocket_kernel *trace_kernel_with(const crocket_robot *robot, const char *name,
                                        crocket_trace_function *function, void *context,
                                        const char *settings);

/* Some, and no other collision shapes. */
bool has_spheres(const crocket_robot *robot);

/* Every formulation that serves the robot, of the default header's algorithms and those on spheres
 * alone, named apart. Ends with null. */
const crocket_kernel **every_kernel(const crocket_robot *robot, const char *settings);
const crocket_kernel **every_kernel_for(const crocket_robot *robot, const char *link,
                                        const char *settings);

/* Likewise the rest of dynamics, with forces, armature, damping and a link's inertia if
 * `has_extras`. */
const crocket_kernel **control_kernels(const crocket_robot *robot, const char *link,
                                       bool has_extras, const char *settings);

/* Of those settings, the ones that the algorithm takes. */
const char *extras_for(const char *algorithm_name, const char *link);

/* ---- problems.c ---- */

enum { MAX_PORTS = 32, TABLE_ROWS = 5 };

/* The values of every port, as rows of doubles. */
typedef struct {
    const crocket_kernel *kernel;
    size_t batch;
    uint32_t table_rows;
    double *values[MAX_PORTS];
} problems;

/* Inputs that a float holds exactly: random, or the port's typical ones. Ports of one name get the
 * same values for one seed. */
problems random_problems(const crocket_kernel *kernel, size_t batch, uint64_t seed);
size_t row_count(const problems *set, const crocket_port_info *port);
double *port_values(const problems *set, const char *name);

/* The ports in a precision and layout, with outputs of all ones; and the outputs read back. */
crocket_buffer *to_buffers(arena *memory, const problems *set, crocket_type precision,
                           crocket_layout layout);
problems from_buffers(arena *memory, const problems *set, crocket_type precision,
                      const crocket_buffer *buffers);

problems solved(problems set, crocket_backend backend, crocket_type precision);

/* On a real GPU if the tests have one, untuned, and otherwise on the CPU. */
problems on_any_device(problems set, crocket_type precision);

size_t port_width(const problems *set, const char *name);

/* All outputs or one, in double on the CPU. */
problems on_cpu(problems set);
double *answer(problems set, const char *output);

/* Null if the outputs are equal, the signs of zeros aside. */
const char *first_difference(arena *memory, const problems *got, const problems *expected);
void expect_same(problems got, problems expected);

/* Each element within `tolerance` times the largest expected one. */
void expect_close(const char *what, const double *got, const double *expected, size_t count,
                  double tolerance);

/* Each element within `tolerance` times 1 + its own expected magnitude. */
void expect_within(const char *what, const double *got, const double *expected, size_t count,
                   double tolerance);

/* ---- geometry.c: plain geometry, as a reference ---- */

/* By problem, then by collider, for the `q` that random_problems gives with this seed. */
double *expected_centers(const crocket_robot *robot, size_t batch, uint64_t seed);

/* Every shape in turn, planes far below, within `reach` of the origin. */
crocket_obstacle *random_obstacles(size_t count, double reach, uint64_t seed);
double distance_to(const crocket_obstacle *obstacle, const double *point);
void to_local(const crocket_obstacle *obstacle, const double *point, double *p);

/* For a random tree: the path of an SRDF that disables the pairs that are close in one posture. */
const char *roomy_srdf(const crocket_robot *robot);

void destroy_scenes(void *scenes); /* for arena_defer */

/* Scene s has sizes[s] random obstacles. */
crocket_scenes *random_scenes(const size_t *sizes, size_t count, double reach);

/* Random problems, which take the scenes in turn. */
problems problems_in(const crocket_kernel *kernel, const crocket_scenes *scenes, size_t batch,
                     uint64_t seed);

/* ---- targets.c: inverse kinematics, judged by frame_poses ---- */

/* Rows of q within the limits. */
double *random_configurations(const crocket_robot *robot, size_t batch, uint64_t seed);

/* Rows of targets: the poses of `frames`, which is settings, at the rows of q. */
double *targets_at(const crocket_robot *robot, const char *frames, double *q, size_t batch);

/* Random problems, each with a target that some configuration reaches. */
problems reachable_problems(const crocket_kernel *kernel, const char *frames, size_t batch,
                            uint64_t seed);

/* p - p*, then log(R R*'), of two poses in the form of a target. */
void pose_difference(const double *reached, const double *target, double difference[6]);

/* ---- sample_traces.c: between them, they use every op and region of the IR ---- */

crocket_trace_function trace_every_op, trace_nested_loops, trace_reach_solver, trace_races;
enum { SOLVER_SEEDS = 8, SOLVER_ROUNDS = 300, HISTORY = 6, RACERS = 37, RACE_STEPS = 6, HEATS = 2 };

/* Those as kernels. Ends with null. */
const crocket_kernel **sample_kernels(const crocket_robot *robot, const char *settings);

/* ---- random_trace.c ---- */

/* A seeded tangle of fields, takes, scans, loops and reductions, in every type. */
const crocket_kernel *random_kernel(const crocket_robot *robot, uint64_t seed,
                                    const char *settings);

/* ---- trials.c: CUDA programs to run, on a GPU or on the shim, against the interpreter ---- */

typedef struct {
    const char *label;
    const char *header; /* that the source needs before it, or null */
    const char *source;
    kernel_variant variant;
    problems set;
} trial;

typedef VECTOR(trial) trial_list;

/* Settings for every tier and group size. Ends with null. */
extern const char *const tier_variants[];

/* The candidates on an H200 with so much shared memory; the cost model's choice is the first. */
candidate_list candidates_for(const crocket_kernel *kernel, crocket_type precision, size_t batch,
                              crocket_layout layout, unsigned shared_bytes);

/* The runtime's kernel for what the settings choose, on rows. */
void add_trial(trial_list *trials, const crocket_kernel *kernel, crocket_type precision);
void add_limited_trial(trial_list *trials, const crocket_kernel *kernel, crocket_type precision,
                       size_t batch);

/* Of every formulation in every variant and precision, each `every`-th. */
void add_algorithm_trials(trial_list *trials, const crocket_robot *robot, unsigned every);
void add_trace_trials(trial_list *trials, unsigned random_traces);

/* The algorithms on scenes, with and without their options, in each `every`-th variant. */
void add_collision_trials(trial_list *trials, unsigned every);

/* control_kernels, contact and derivatives, likewise. */
void add_control_trials(trial_list *trials, unsigned every);
void add_limb_trials(trial_list *trials, unsigned every);
void add_second_order_trials(trial_list *trials, unsigned every);

/* ik_solve, likewise. */
void add_ik_trials(trial_list *trials, unsigned every);

/* A kernel around each cooperative function of a header. */
void add_header_trials(trial_list *trials, const crocket_robot *robot, const char *settings);

/* A trial runs those of these that its set has problems for. The last is 0. */
extern const size_t trial_batches[];

/* Both give the first fault, or null. */
typedef const char *trial_runner(void *context, const problems *set, const crocket_buffer *buffers);
const char *check_batch(arena *memory, const trial *t, size_t batch, trial_runner *runner,
                        void *context);

/* ---- device.c: the runtime on a real GPU, or on the stand-ins of fake_cuda/ ---- */

extern bool is_on_real_gpu;

/* Before a test's first use of CUDA, for it and the commands that it runs. Null on a real GPU. */
fake_driver_state *use_test_gpu(void);

/* How often the stand-in for NVRTC has run. */
int count_compilations(void);

/* Warnings go to `warnings`, unless that is null. */
crocket_run_options gpu_options(crocket_tune_mode tune, text *warnings);

/* How a port lies in device memory; strides of 0 and 0 stand for dense rows. */
typedef struct {
    size_t problem_stride, element_stride, offset;
} placement;

typedef struct {
    const gpu *device;
    problems set;
    crocket_type precision;
    crocket_buffer buffers[MAX_PORTS];
    size_t bytes[MAX_PORTS];
} device_problems;

/* `places` is by port, or null. */
device_problems to_device(const gpu *device, problems set, crocket_type precision,
                          const placement *places);

/* Null if each output that has a buffer holds the CPU's values, and poison everywhere else. The
 * kernel must have one formulation. */
const char *device_fault(arena *memory, const device_problems *placed, const problems *expected);
void expect_solved(const device_problems *placed);

/* ---- shell.c ---- */

/* A path in this test's own folder; with contents, the file is written. */
const char *scratch_file(const char *name, const char *contents);
const char *file_contents(const char *path);
const char *in_build_folder(const char *name);

typedef struct {
    int status;
    const char *out, *err;
} outcome;

/* $ROOT is the repository, $T the test's folder, and the built commands are on the path. */
outcome shell(const char *command);
const char *shell_ok(const char *command);

/* ---- headers.c ---- */

/* In crocket::robots::tested. */
const char *header_of(const crocket_robot *robot, const crocket_kernel **kernels);

/* C++ with a `<name>_f32` and a `<name>_f64` of this type for each kernel of that header. */
typedef void header_caller(void **ports, unsigned rows, long long ys);
const char *callers_of(const crocket_kernel **kernels, const char *qualifier);

/* The headers that examples/ includes, into $T. */
void write_example_headers(void);
