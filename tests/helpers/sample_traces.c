#include "helpers.h"

#include "frontend/algorithms/algorithms.h"

#include <math.h>

static crocket_port declare(crocket_trace *t, const char *name, crocket_port_kind kind,
                            crocket_type type, size_t width) {
    return crocket_declare(t, name, kind, type, (crocket_shape){.rank = 1, .extent = {width}});
}

static void output_all(crocket_trace *t, const char *name, crocket_type type,
                       crocket_array values) {
    crocket_port port = declare(t, name, CROCKET_OUTPUT, type, values.count);
    for (uint32_t i = 0; i < values.count; i++)
        crocket_store(port, crocket_u32(t, i), crocket_cast(values.at[i], type));
}

/* interpreter_test.c has the same list in plain C. */
void trace_every_op(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 3);
    crocket_port counts = declare(t, "n", CROCKET_INPUT, CROCKET_U32, 2);
    crocket_scalar gain =
        crocket_load(declare(t, "gain", CROCKET_SHARED, CROCKET_F64, 1), crocket_u32(t, 0));
    crocket_scalar a = x.at[0], b = x.at[1], c = x.at[2], positive = crocket_abs(c);
    crocket_scalar m = crocket_load(counts, crocket_u32(t, 0)),
                   n = crocket_load(counts, crocket_u32(t, 1));
    crocket_scalar below = crocket_less(a, b), same = crocket_equal(m, n);
    crocket_scalar third = crocket_div(crocket_real(t, 1), crocket_real(t, 3));
    crocket_scalar primes[] = {crocket_real(t, 2), crocket_real(t, -3), crocket_real(t, 5)};

    crocket_scalar reals[] = {
        crocket_sub(a, b),
        crocket_mul_add(a, crocket_neg(b), c),
        crocket_div(a, b),
        crocket_min(a, b),
        crocket_max(crocket_neg(a), crocket_real(t, -INFINITY)),
        crocket_sqrt(positive),
        crocket_reciprocal(crocket_neg(a)),
        crocket_reciprocal_sqrt(positive),
        crocket_sin(crocket_neg(a)),
        crocket_cos(crocket_neg(b)),
        crocket_atan2(a, b),
        crocket_select(crocket_not(below), a, c),
        crocket_pick(x, m),
        crocket_pick(CROCKET_ALL(primes), n),
        crocket_mul(a, crocket_add(crocket_mul(third, third), crocket_real(t, 0.7))),
        crocket_mul(crocket_cast(a, CROCKET_F64), gain),
        crocket_add(crocket_cast(m, CROCKET_F32), crocket_constant(t, CROCKET_F32, 0.5)),
    };
    crocket_scalar integers[] = {
        crocket_sub(m, n),
        crocket_mul_add(m, crocket_u32(t, 0x9E3779B9), n),
        crocket_div(m, n),
        crocket_min(crocket_neg(m), n),
        crocket_max(m, n),
        crocket_xor(crocket_and(m, n), crocket_not(crocket_or(m, n))),
        crocket_shift_left(m, crocket_add(n, crocket_u32(t, 28))),
        crocket_shift_right(crocket_not(m), n),
        crocket_cast(crocket_mul(a, crocket_real(t, 0x1p33)), CROCKET_U32),
        crocket_and(below, crocket_not(same)),
        crocket_xor(below, crocket_less_equal(m, n)),
        crocket_or(same, crocket_less_equal(b, c)),
        crocket_is_finite(crocket_div(a, crocket_cast(m, CROCKET_REAL))),
        crocket_cast(m, CROCKET_BOOL),
        crocket_load(counts, m),
    };
    output_all(t, "reals", CROCKET_REAL, CROCKET_ALL(reals));
    output_all(t, "integers", CROCKET_U32, CROCKET_ALL(integers));
}

/* Loops of differing length with carries that swap, indexed stores, a table, and every reduction.
 */
void trace_nested_loops(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 2);
    crocket_scalar rounds =
        crocket_load(declare(t, "n", CROCKET_INPUT, CROCKET_U32, 1), crocket_u32(t, 0));
    crocket_port table = declare(t, "points", CROCKET_TABLE, CROCKET_REAL, 2);
    crocket_port history = declare(t, "history", CROCKET_OUTPUT, CROCKET_REAL, HISTORY);
    for (uint32_t i = 0; i < HISTORY; i++)
        crocket_store(history, crocket_u32(t, i), crocket_real(t, -1));

    crocket_scalar pair[2] = {x.at[0], x.at[1]};
    crocket_scalar round = crocket_loop(rounds, CROCKET_ALL(pair));
    crocket_scalar sum = pair[0], previous = pair[1];
    crocket_loop(round, CROCKET_ALL(sum));
    sum = crocket_mul_add(previous, crocket_real(t, 0.5), sum);
    crocket_loop_end(t, CROCKET_ALL(sum));
    crocket_store(history, round, sum);
    pair[1] = pair[0];
    pair[0] = sum;
    crocket_loop_end_if(crocket_less(crocket_real(t, 2), sum), CROCKET_ALL(pair));

    crocket_scalar found[6];
    for (size_t reduction = 0; reduction < 3; reduction++) {
        crocket_scalar first = crocket_mul(crocket_map(crocket_rows(table)), crocket_u32(t, 2));
        crocket_scalar gap = crocket_abs(crocket_sub(crocket_load(table, first), x.at[0]));
        crocket_scalar *payload = &found[2 * reduction + 1];
        *payload = crocket_load(table, crocket_add(first, crocket_u32(t, 1)));
        found[2 * reduction] =
            reduction == 0
                ? crocket_reduce_any(crocket_less(gap, crocket_real(t, 0.3)), CROCKET_ALL(*payload))
            : reduction == 1 ? crocket_reduce_min(gap, CROCKET_ALL(*payload))
                             : crocket_reduce_argmin(gap, CROCKET_ALL(*payload));
    }
    output_all(t, "pair", CROCKET_REAL, CROCKET_ALL(pair));
    output_all(t, "found", CROCKET_REAL, CROCKET_ALL(found));
}

static crocket_scalar random_angle(crocket_trace *t, crocket_scalar seed, size_t joint) {
    crocket_scalar bits = crocket_mul_add(seed, crocket_u32(t, 0x9E3779B9),
                                          crocket_u32(t, 0x7F4A7C15 * (uint32_t)(joint + 1)));
    bits = crocket_mul(crocket_xor(bits, crocket_shift_right(bits, crocket_u32(t, 15))),
                       crocket_u32(t, 0x85EBCA6B));
    return crocket_mul_add(crocket_cast(bits, CROCKET_REAL), crocket_real(t, 6 * 0x1p-32),
                           crocket_real(t, -3));
}

/* Brings the last link of a serial arm to a point. From each seed, steps along the Jacobian's
 * transpose run until the error is small; the seed with the least error wins. */
void trace_reach_solver(crocket_trace *t, void *context) {
    (void)context;
    const crocket_robot_info *robot = crocket_robot_describe(crocket_trace_robot(t));
    size_t n = (size_t)robot->n_q;
    crocket_array point = crocket_input(t, "target", 3);
    crocket_vec3 target = {{point.at[0], point.at[1], point.at[2]}};

    /* The state is the next q, the last q, and the last q's squared error. */
    crocket_array state = crocket_zeros(t, 2 * n + 1), q = {state.at, n},
                  answer = {state.at + n, n + 1};
    crocket_scalar seed = crocket_map(crocket_u32(t, SOLVER_SEEDS));
    for (size_t j = 0; j < n; j++)
        q.at[j] = random_angle(t, seed, j);
    crocket_loop(crocket_u32(t, SOLVER_ROUNDS), state);

    crocket_body body = crocket_bodies(t, q);
    crocket_transform poses = world_poses(t, body);
    crocket_vec3 back = crocket_vec3_neg(link_pose(t, poses, robot->link_count - 1).translation);
    crocket_vec3 error = crocket_vec3_add(target, back);
    poses.translation = crocket_vec3_add(poses.translation, back);
    crocket_vec3 columns = crocket_motion_transform_mul(poses, body.axis).linear;
    crocket_scalar slopes = crocket_dot(columns, error);

    /* The step length that is best for the linearised arm, from J J' e summed up the tree. */
    crocket_vec3 motion;
    crocket_scan_up(crocket_joints(t), CROCKET_ALL(motion));
    motion = crocket_vec3_scale_add(columns, slopes, motion);
    crocket_scan_end(t, CROCKET_ALL(motion));
    crocket_take_item(CROCKET_ALL(motion), 0);
    crocket_scalar length = crocket_div(crocket_dot(error, motion),
                                        crocket_dot_add(motion, motion, crocket_real(t, 1e-20)));
    crocket_array direction = crocket_coordinate_forces(t, slopes);
    for (size_t j = 0; j < n; j++) {
        answer.at[j] = q.at[j];
        q.at[j] = crocket_mul_add(length, direction.at[j], q.at[j]);
    }
    answer.at[n] = crocket_dot(error, error);
    crocket_loop_end_if(crocket_less(answer.at[n], crocket_real(t, 1e-10)), state);

    crocket_scalar winner = crocket_reduce_argmin(answer.at[n], answer);
    crocket_output(t, "q", (crocket_array){answer.at, n});
    crocket_output(t, "error", CROCKET_ALL(answer.at[n]));
    output_all(t, "seed", CROCKET_U32, CROCKET_ALL(winner));
}

/* Heats in turn, each from the last one's winner. Racers tie, and some heats have no winner or no
 * steps. interpreter_test.c has the same in plain C. */
void trace_races(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 2);
    crocket_scalar steps =
        crocket_min(crocket_load(declare(t, "n", CROCKET_INPUT, CROCKET_U32, 1), crocket_u32(t, 0)),
                    crocket_u32(t, RACE_STEPS));
    crocket_scalar leader[] = {x.at[0], crocket_u32(t, 0),
                               crocket_u32(t, 0)}; /* value, racer, finish */
    crocket_loop(crocket_u32(t, HEATS), CROCKET_ALL(leader));

    crocket_scalar racer = crocket_map(crocket_u32(t, RACERS)), state[] = {leader[0], racer};
    crocket_scalar pace = crocket_cast(
        crocket_and(crocket_mul(racer, crocket_u32(t, 7)), crocket_u32(t, 35)), CROCKET_REAL);
    crocket_loop(steps, CROCKET_ALL(state));
    state[0] = crocket_sin(crocket_mul_add(pace, x.at[1], state[0]));
    leader[2] = crocket_race_end(crocket_less(crocket_real(t, 0.97), state[0]),
                                 crocket_neg(state[0]), CROCKET_ALL(state));

    leader[0] = state[0];
    leader[1] = state[1];
    crocket_loop_end(t, CROCKET_ALL(leader));
    output_all(t, "leader", CROCKET_REAL, CROCKET_ALL(leader));
}

const crocket_kernel **sample_kernels(const crocket_robot *robot, const char *settings) {
    const crocket_kernel **kernels = NEW(test_memory, const crocket_kernel *, 5);
    kernels[0] = trace_kernel(robot, "every_op", trace_every_op, settings);
    kernels[1] = trace_kernel(robot, "nested_loops", trace_nested_loops, settings);
    kernels[2] = trace_kernel(robot, "reach", trace_reach_solver, settings);
    kernels[3] = trace_kernel(robot, "races", trace_races, settings);
    return kernels;
}
