/* Write an algorithm once; crocket records it, folds it for a robot and compiles it.
 * docs/tracing.md is the guide.
 *
 * Nothing here computes: each call records a step of a trace and returns handles to its results.
 * The first error sticks to the trace, later calls do nothing, and crocket_kernel_trace reports it.
 * Nothing is fused or reassociated afterwards, so a function ending in _add, which accumulates
 * onto its last argument with fused multiply-adds, is cheaper than a product and a sum. */
#ifndef CROCKET_TRACE_H
#define CROCKET_TRACE_H

#include "crocket.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Traces ---- */

typedef struct crocket_trace crocket_trace;
typedef void crocket_trace_function(crocket_trace *trace, void *context);

/* Makes a kernel of whatever `function` records. The trace and its handles belong to this thread,
 * and end with the call. A function that calls algorithms runs a second time, for lanes. */
crocket_status crocket_kernel_trace(const crocket_robot *robot, const char *name,
                                    crocket_trace_function *function, void *context,
                                    const crocket_settings *settings, crocket_kernel **kernel);

const crocket_robot *crocket_trace_robot(const crocket_trace *trace);

/* The value given for the index-th time under `key`, or null. */
const char *crocket_trace_setting(const crocket_trace *trace, const char *key, int index);

/* A setting that is a switch, and one that is a whole number. A bad value fails the trace. */
bool crocket_trace_switch(crocket_trace *trace, const char *key);
unsigned crocket_trace_count(crocket_trace *trace, const char *key, unsigned least, unsigned most,
                             unsigned otherwise);

/* Reads a setting of `count` finite numbers, separated by commas or spaces. Without the
 * setting, `values` stay as they are. */
void crocket_trace_numbers(crocket_trace *trace, const char *key, double *values, size_t count);

/* Zeroed memory that ends with the trace. */
void *crocket_trace_allocate(crocket_trace *trace, size_t count, size_t size);

void crocket_trace_fail(crocket_trace *trace, crocket_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void crocket_trace_warn(crocket_trace *trace, const char *message); /* see crocket_kernel_warning */
bool crocket_trace_failed(const crocket_trace *trace);

/* ---- Scalars ---- */

typedef struct crocket_scalar {
    uint32_t trace, handle;
} crocket_scalar;

typedef struct crocket_array {
    crocket_scalar *at;
    size_t count;
} crocket_array;

static inline crocket_array crocket_array_view(void *scalars, size_t bytes) {
    crocket_array view = {(crocket_scalar *)scalars, bytes / sizeof(crocket_scalar)};
    return view;
}

/* A variable made only of scalars, such as any type below or a struct of them, as an array. */
#define CROCKET_ALL(variable) crocket_array_view(&(variable), sizeof(variable))

/* Arrays that belong to the trace. Using an element before it is set is an error. */
crocket_array crocket_array_new(crocket_trace *trace, size_t count);
crocket_array crocket_zeros(crocket_trace *trace, size_t count);
void crocket_set_zero(crocket_trace *trace, crocket_array values);

crocket_scalar crocket_constant(crocket_trace *trace, crocket_type type, double value);
crocket_scalar crocket_real(crocket_trace *trace, double value);
crocket_scalar crocket_u32(crocket_trace *trace, uint32_t value);
crocket_scalar crocket_like(crocket_scalar example, double value); /* a constant of its type */

/* Whether x is known to be zero while tracing. */
bool crocket_is_zero(crocket_scalar x);

/* Whether x is known while tracing, and if so its value in double precision. */
bool crocket_is_known(crocket_scalar x, double *value);

/* Operands have one type. Integers wrap, and an integer divided by zero is zero. */
crocket_scalar crocket_neg(crocket_scalar a);
crocket_scalar crocket_add(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_sub(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_mul(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_mul_add(crocket_scalar a, crocket_scalar b, crocket_scalar sum);
crocket_scalar crocket_div(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_min(crocket_scalar a, crocket_scalar b); /* of a NaN and x: x */
crocket_scalar crocket_max(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_abs(crocket_scalar a);
crocket_scalar crocket_sqrt(crocket_scalar a);

/* Branch-free, and good to a few ulp over the ranges in docs/arithmetic.md. */
crocket_scalar crocket_reciprocal(crocket_scalar a);
crocket_scalar crocket_reciprocal_sqrt(crocket_scalar a);
crocket_scalar crocket_sin(crocket_scalar a);
crocket_scalar crocket_cos(crocket_scalar a);
crocket_scalar crocket_atan2(crocket_scalar y, crocket_scalar x);
crocket_scalar crocket_exp(crocket_scalar a);
crocket_scalar crocket_log(crocket_scalar a);

/* The same value, but a derivative treats it as a constant. */
crocket_scalar crocket_detach(crocket_scalar a);

/* Shows a value, each time that the interpreter passes here. Code for a GPU leaves it out. */
void crocket_probe(const char *label, crocket_scalar value);

crocket_scalar crocket_less(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_less_equal(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_equal(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_is_finite(crocket_scalar a);
crocket_scalar crocket_select(crocket_scalar condition, crocket_scalar yes, crocket_scalar no);

/* To u32 truncates and saturates, with NaN as 0. To bool is a != 0. */
crocket_scalar crocket_cast(crocket_scalar a, crocket_type type);

/* On bool, or on the bits of u32. Shifts take their distance modulo 32. */
crocket_scalar crocket_not(crocket_scalar a);
crocket_scalar crocket_and(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_or(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_xor(crocket_scalar a, crocket_scalar b);
crocket_scalar crocket_shift_left(crocket_scalar a, crocket_scalar distance);
crocket_scalar crocket_shift_right(crocket_scalar a, crocket_scalar distance);

/* The place of the lowest bit that is set; 2^32 - 1 if none is. */
crocket_scalar crocket_lowest_bit(crocket_scalar a);

/* values.at[index] for a traced u32 index; past the end, the last. */
crocket_scalar crocket_pick(crocket_array values, crocket_scalar index);

/* ---- Ports ---- */

typedef struct crocket_port {
    uint32_t trace, index;
} crocket_port;

typedef struct crocket_shape {
    int rank;
    size_t extent[CROCKET_MAX_RANK];
    bool column_major; /* the last two axes are stored transposed */
} crocket_shape;

/* Declare all inputs before the first output. */
crocket_port crocket_declare(crocket_trace *trace, const char *name, crocket_port_kind kind,
                             crocket_type type, crocket_shape shape);

/* Marks an input as one that callers usually share among problems, such as their obstacles. */
void crocket_suggest_sharing(crocket_port input);

/* Rows to tune and check with, for an input that random numbers would not do justice. */
void crocket_suggest_samples(crocket_port input, crocket_samples samples);

/* By u32 index; a table's runs on from row to row. Out of range, a load gives 0 and a store
 * does nothing. */
crocket_scalar crocket_load(crocket_port port, crocket_scalar index);
void crocket_store(crocket_port port, crocket_scalar index, crocket_scalar value);
crocket_scalar crocket_rows(crocket_port table);

/* A load from a table by row and column. Those from one row share their address and their check. */
crocket_scalar crocket_load_entry(crocket_port table, crocket_scalar row, size_t column);

/* Declare a port of reals, and load or store all of it. */
crocket_array crocket_input(crocket_trace *trace, const char *name, size_t width);
crocket_array crocket_configuration_input(crocket_trace *trace, const char *name); /* n_q wide */
crocket_array crocket_tangent_input(crocket_trace *trace, const char *name);       /* n_v wide */
void crocket_output(crocket_trace *trace, const char *name, crocket_array values);
void crocket_shaped_output(crocket_trace *trace, const char *name, crocket_shape shape,
                           crocket_array values);

/* ---- Loops and reductions ---- */

/* Runs the steps up to crocket_loop_end `count` times, and returns the u32 index. On return,
 * `state` stands for the values that a round starts with. */
crocket_scalar crocket_loop(crocket_scalar count, crocket_array state);

/* Takes the values that a round ends with, and replaces them with those after the last round.
 * A round whose bool `stop` is true is the last. */
void crocket_loop_end(crocket_trace *trace, crocket_array state);
void crocket_loop_end_if(crocket_scalar stop, crocket_array state);

/* Runs the steps up to crocket_else or crocket_if_end only if the bool `condition` holds, and those
 * after crocket_else only if it does not. A value leaves a branch only through `state`: all three
 * calls take the same variables, which afterwards hold what the branch that ran left in them. */
void crocket_if(crocket_scalar condition, crocket_array state);
void crocket_else(crocket_trace *trace, crocket_array state);
void crocket_if_end(crocket_trace *trace, crocket_array state);

/* Like a loop, but the rounds are independent and store nothing. One of the three reductions ends
 * it. The lowest index wins ties, a NaN never wins, and `payload` becomes the winner's, or zeros.
 */
crocket_scalar crocket_map(crocket_scalar count);
crocket_scalar crocket_reduce_any(crocket_scalar hit, crocket_array payload); /* whether any hit */
crocket_scalar crocket_reduce_min(crocket_scalar key, crocket_array payload); /* or infinity */
crocket_scalar crocket_reduce_argmin(crocket_scalar key, crocket_array payload); /* or count */

/* Ends a loop and the map directly around it, whose rounds race through the loop's steps: all stop
 * at the first step at which one has won. Of those, or of all if none wins, `state` becomes that of
 * the round with the least `rank` at its last step, and then the lowest index. Gives that step, or
 * the loop's count if none wins. The count must be the same for all rounds. */
crocket_scalar crocket_race_end(crocket_scalar has_won, crocket_scalar rank, crocket_array state);

/* Lets up to `most` blocks of a GPU share the rounds of the open map or each, which must be an
 * outermost one. That changes no result, but the kernel then needs scratch. */
enum { CROCKET_MAX_BLOCKS = 1024 };
void crocket_suggest_blocks(crocket_trace *trace, unsigned most);

/* ---- Fields and scans ----
 * A field is a scalar with one value per item of a domain. Every function here works on fields
 * item by item, so arithmetic on fields over the joints is a map over the joints. */

typedef struct crocket_domain {
    uint32_t trace, id;
} crocket_domain;

/* The moving joints, as a tree. */
crocket_domain crocket_joints(crocket_trace *trace);

/* Each joint with itself and then with each ancestor in turn; those pairs form a chain. */
crocket_domain crocket_ancestor_pairs(crocket_trace *trace);

/* Items of your own. `parents` (each before its children, -1 for none) and `joints` (the joint
 * that an item belongs to, or -1) may be null. */
crocket_domain crocket_domain_new(crocket_trace *trace, size_t count, const int *parents,
                                  const int *joints);

/* A field from one value per item. Constants make a table. */
crocket_scalar crocket_field(crocket_domain domain, crocket_array values);

/* Makes each scalar of `fields` a field, from one such record of scalars per item. */
void crocket_fields(crocket_domain domain, crocket_array records, crocket_array fields);

/* Replace each field in `values` with its value at one item; or at an index, which may itself be
 * a field; or, for fields over the joints, at one end of each ancestor pair. */
void crocket_take_item(crocket_array values, int item);
void crocket_take(crocket_array values, crocket_scalar index);
void crocket_take_descendant(crocket_array values);
void crocket_take_ancestor(crocket_array values);

/* The steps up to crocket_scan_end run once per item, and all their values are fields afterwards.
 * Down: `incoming` holds what the roots start from, and comes back as what the parent passed on.
 * Up: `incoming` comes back as the sum of what the children passed on, added first to last.
 * It need not be set before, and its type is CROCKET_REAL. */
void crocket_scan_down(crocket_domain domain, crocket_array incoming);
void crocket_scan_up(crocket_domain domain, crocket_array incoming);
void crocket_scan_end(crocket_trace *trace, crocket_array passed_on);

/* Replace each field with its sum over an item and its ancestors, or over an item's subtree.
 * Lanes run these scans far faster than any other. */
void crocket_sum_down(crocket_domain domain, crocket_array values);
void crocket_sum_up(crocket_domain domain, crocket_array values);

typedef enum crocket_pass {
    CROCKET_ON_DEMAND, /* when first needed */
    CROCKET_FORWARD,   /* on the way down to the joint */
    CROCKET_BACKWARD,  /* on the way back from it */
} crocket_pass;

/* Tells the scheduler where the following steps belong. Scans over the joints do so themselves. */
void crocket_tag(crocket_trace *trace, int joint, crocket_pass pass);

/* ---- Vectors and matrices ---- */

typedef struct crocket_vec3 {
    crocket_scalar at[3];
} crocket_vec3;

typedef struct crocket_mat3 {
    crocket_vec3 column[3];
} crocket_mat3;

typedef struct crocket_sym3 {
    crocket_vec3 diagonal; /* xx, yy, zz */
    crocket_vec3 off;      /* yz, xz, xy */
} crocket_sym3;

crocket_vec3 crocket_vec3_constant(crocket_trace *trace, double x, double y, double z);
crocket_vec3 crocket_vec3_zero_like(crocket_scalar example);
crocket_vec3 crocket_vec3_neg(crocket_vec3 a);
crocket_vec3 crocket_vec3_add(crocket_vec3 a, crocket_vec3 b);
crocket_vec3 crocket_vec3_scale(crocket_vec3 a, crocket_scalar k);
crocket_vec3 crocket_vec3_scale_add(crocket_vec3 a, crocket_scalar k, crocket_vec3 sum);
crocket_scalar crocket_dot(crocket_vec3 a, crocket_vec3 b);
crocket_scalar crocket_dot_add(crocket_vec3 a, crocket_vec3 b, crocket_scalar sum);
crocket_vec3 crocket_cross(crocket_vec3 a, crocket_vec3 b);
crocket_vec3 crocket_cross_add(crocket_vec3 a, crocket_vec3 b, crocket_vec3 sum);

crocket_mat3 crocket_transpose(crocket_mat3 m);
crocket_mat3 crocket_sym3_full(crocket_sym3 s);
crocket_sym3 crocket_sym3_of(crocket_mat3 m);          /* its upper triangle */
crocket_mat3 crocket_trace_complement(crocket_mat3 m); /* tr(m) 1 - m */
crocket_vec3 crocket_mat3_apply(crocket_mat3 m, crocket_vec3 v);
crocket_vec3 crocket_mat3_apply_add(crocket_mat3 m, crocket_vec3 v, crocket_vec3 sum);
crocket_mat3 crocket_mat3_mul(crocket_mat3 a, crocket_mat3 b);
crocket_mat3 crocket_outer_add(crocket_vec3 a, crocket_vec3 b, crocket_mat3 sum); /* a b' + sum */
crocket_mat3 crocket_mat3_rotate(crocket_mat3 rotation, crocket_mat3 m);          /* R m R' */
crocket_sym3 crocket_sym3_rotate(crocket_mat3 rotation, crocket_sym3 s);

typedef struct crocket_quaternion {
    crocket_scalar w, x, y, z;
} crocket_quaternion;

crocket_quaternion crocket_rotation_quaternion(crocket_mat3 rotation); /* with w >= 0 */
crocket_mat3 crocket_quaternion_rotation(crocket_quaternion q);        /* of any length but zero */

/* The axis times the angle, for a unit quaternion with w >= 0. */
crocket_vec3 crocket_quaternion_log(crocket_quaternion q);

/* ---- Spatial algebra ---- */

typedef struct crocket_motion {
    crocket_vec3 angular, linear;
} crocket_motion;

typedef struct crocket_force {
    crocket_vec3 angular, linear;
} crocket_force;

/* The pose of an inner frame in an outer one. A product with it takes inner coordinates out. */
typedef struct crocket_transform {
    crocket_vec3 translation;
    crocket_mat3 rotation;
} crocket_transform;

/* A rigid body as moments of its mass about the frame's origin: sum m, sum m x and sum m x x'.
 * The rotational inertia is the trace complement of the second moment. */
typedef struct crocket_inertia {
    crocket_scalar mass;
    crocket_vec3 first_moment;
    crocket_sym3 second_moment;
} crocket_inertia;

/* The symmetric 6 x 6 matrix [angular, coupling; coupling', linear]. */
typedef struct crocket_articulated {
    crocket_sym3 angular;
    crocket_mat3 coupling;
    crocket_sym3 linear;
} crocket_articulated;

crocket_transform crocket_transform_identity(crocket_trace *trace);
crocket_transform crocket_transform_mul(crocket_transform outer, crocket_transform inner);

crocket_motion crocket_motion_scale(crocket_motion m, crocket_scalar k);
crocket_motion crocket_motion_scale_add(crocket_motion m, crocket_scalar k, crocket_motion sum);
crocket_motion crocket_motion_transform_mul(crocket_transform x, crocket_motion m);
crocket_motion crocket_motion_transform_inverse_mul(crocket_transform x, crocket_motion m);
crocket_motion crocket_motion_cross_mul(crocket_motion v, crocket_motion m);
crocket_motion crocket_motion_cross_mul_add(crocket_motion v, crocket_motion m, crocket_motion sum);

crocket_force crocket_force_add(crocket_force a, crocket_force b);
crocket_force crocket_force_scale(crocket_force f, crocket_scalar k);
crocket_force crocket_force_scale_add(crocket_force f, crocket_scalar k, crocket_force sum);
crocket_force crocket_force_transform_mul(crocket_transform x, crocket_force f);
crocket_force crocket_force_cross_mul_add(crocket_motion v, crocket_force f, crocket_force sum);

crocket_scalar crocket_spatial_dot(crocket_motion m, crocket_force f);
crocket_scalar crocket_spatial_dot_add(crocket_motion m, crocket_force f, crocket_scalar sum);

crocket_inertia crocket_spatial_inertia_add(crocket_inertia a, crocket_inertia b);
crocket_inertia crocket_spatial_inertia_transform(crocket_transform x, crocket_inertia inertia);
crocket_force crocket_spatial_inertia_mul(crocket_inertia inertia, crocket_motion m);
crocket_force crocket_spatial_inertia_mul_add(crocket_inertia inertia, crocket_motion m,
                                              crocket_force sum);

crocket_articulated crocket_articulated_add_rigid(crocket_inertia rigid, crocket_articulated sum);
crocket_articulated crocket_articulated_transform(crocket_transform x, crocket_articulated inertia);
crocket_force crocket_articulated_mul(crocket_articulated inertia, crocket_motion m);

/* inertia - u w' for u = inertia * axis and w = u / (axis . u): what is felt through a free joint.
 * If `axis` is one of the six unit motions, its row and column come out exactly zero. For any
 * other, pass a zero `axis`. */
crocket_articulated crocket_articulated_project(crocket_articulated inertia, crocket_motion axis,
                                                crocket_force u, crocket_force w);

/* The statement after CROCKET_OP sets `result` from at most four operands, each a CROCKET_ALL, and
 * from nothing else. It is recorded as one spatial op, and skipped if that op is already known. */
#define CROCKET_OP(name, result, ...)                                                              \
    for (crocket_op op_ = {name, CROCKET_ALL(result), {__VA_ARGS__}, 0}; crocket_op_step(&op_);)

typedef struct crocket_op {
    const char *name;
    crocket_array result, operands[4];
    int state;
} crocket_op;

bool crocket_op_step(crocket_op *op);

/* ---- The robot ----
 * Each moving joint carries a body: its child link and all links fixed to that. The body's frame
 * is the link's, turned so that the joint's axis is z. */

/* Fields over the joints. The body's pose in its parent's frame is offset * turn; applying the two
 * one after the other is cheaper than applying their product. */
typedef struct crocket_body {
    crocket_transform offset; /* the fixed placement, and a slide or a floating joint's pose */
    crocket_transform turn;   /* a revolute joint's rotation about z */
    crocket_motion axis;
    crocket_inertia inertia; /* regrouped: the same dynamics as the links', in fewer terms */
} crocket_body;

crocket_body crocket_bodies(crocket_trace *trace, crocket_array q);
crocket_body crocket_body_moved(crocket_body body, crocket_scalar position); /* from position 0 */
crocket_vec3 crocket_gravity(crocket_trace *trace);

/* With G the map from coordinate rates to joint rates, which mimic joints make other than 1:
 * G rates as a field, G' forces from a field, and the column-major G' A G, where fields over the
 * ancestor pairs give A[descendant, ancestor] and, with the diagonal, A[ancestor, descendant]. */
crocket_scalar crocket_joint_rates(crocket_trace *trace, crocket_array rates);
crocket_array crocket_coordinate_forces(crocket_trace *trace, crocket_scalar forces);
crocket_array crocket_coordinate_matrix(crocket_trace *trace, crocket_scalar below,
                                        crocket_scalar above);

/* As crocket_joint_rates of qdd, but right for floating joints too: with these, their six joints
 * can be treated as any chain. */
crocket_scalar crocket_joint_accelerations(crocket_trace *trace, crocket_array qd,
                                           crocket_array qdd);

/* Says that the answer depends on this set of crocket_aspect, which the trace reads from
 * crocket_robot_joint or crocket_robot_collider. It fails the trace if the URDF leaves one in
 * doubt. The frames and inertias that the calls here give need no such notice. */
void crocket_rely_on(crocket_trace *trace, unsigned aspects);

/* The link that a frame name means: the link of that name, else the child of that joint. */
int crocket_find_frame(crocket_trace *trace, const char *name);

/* Whether self collision covers two links, by the settings `srdf` and `no-self-collision`. */
bool crocket_links_are_checked(crocket_trace *trace, int link, int other);

/* A link's pose, and its own inertia, in the frame of its body. */
crocket_transform crocket_link_placement(crocket_trace *trace, int link);
crocket_inertia crocket_link_inertia(crocket_trace *trace, int link);

/* ---- Built-in algorithms as parts of your own ---- */

typedef struct crocket_argument {
    const char *name; /* of an input */
    crocket_array values;
} crocket_argument;

typedef struct crocket_results {
    uint32_t trace, call;
} crocket_results;

/* Traces an algorithm in place. Each list may be null, and ends with a null name. An input that has
 * no argument, such as a table, is the kernel's own input of that name. */
crocket_results crocket_call(crocket_trace *trace, const char *algorithm,
                             const crocket_setting *settings, const crocket_argument *arguments);
crocket_array crocket_result(crocket_trace *trace, crocket_results results, const char *name,
                             size_t width);

/* Runs at the start of each step of a rollout. `tau` holds the step's torques, and it may change
 * them. */
typedef void crocket_controller(crocket_trace *trace, crocket_scalar step, crocket_array q,
                                crocket_array qd, crocket_array tau, void *context);

/* Traces `rollout`, with its ports and this trace's settings. Declare the controller's inputs
 * first. */
void crocket_rollout(crocket_trace *trace, crocket_controller *controller, void *context);

/* ---- Registering an algorithm ---- */

typedef struct crocket_algorithm_definition {
    size_t size;
    const char *name, *summary;
    crocket_trace_function *function;
    void *context;
    const crocket_setting_info
        *settings; /* those that it reads; of a known one, only the key counts */
    size_t setting_count;
} crocket_algorithm_definition;

/* From then on the name works wherever a built-in one does, in every thread. The text is copied;
 * the function and its context must last as long as the process. */
crocket_status crocket_register(const crocket_algorithm_definition *definition);

/* Yours to define, in a library that a command loads with --plugin. It calls crocket_register. */
crocket_status crocket_plugin(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
