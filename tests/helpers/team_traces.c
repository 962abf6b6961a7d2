#include "teams.h"

#include "solvers/solvers.h"
#include "tangle.h"

#include <crocket/function.h>
#include <crocket/random.h>

#define U32(number) crocket_u32(t, number)

/* Each search adds random points to its own list, and wins when one is close to an earlier one.
 * With a context, the race keeps the winner's list. */
void trace_racing_searches(crocket_trace *t, void *context) {
    enum { SEARCHES = 11, BLOCKS = 4, STEPS = 12, AXES = 3 };
    crocket_array x = crocket_input(t, "x", 2);
    crocket_scalar seed =
        crocket_cast(crocket_mul(crocket_abs(x.at[0]), crocket_real(t, 1e4)), CROCKET_U32);

    crocket_scalar search = crocket_map(U32(SEARCHES));
    crocket_suggest_blocks(t, BLOCKS);
    crocket_matrix points = crocket_matrix_new(t, CROCKET_REAL, STEPS, AXES);
    struct {
        crocket_scalar search, gap, partner;
    } state = {search, crocket_real(t, 9), U32(0)};
    crocket_scalar step = crocket_loop(U32(STEPS), CROCKET_ALL(state));
    crocket_scalar c = crocket_each(U32(AXES));
    crocket_write(points, step, c,
                  crocket_random_uniform(seed, search, crocket_mul_add(step, U32(AXES), c)));
    crocket_each_end(t);

    state.partner = crocket_map(step);
    crocket_scalar squared = crocket_real(t, 0);
    for (uint32_t k = 0; k < AXES; k++) {
        crocket_scalar gap = crocket_sub(crocket_read(points, step, U32(k)),
                                         crocket_read(points, state.partner, U32(k)));
        squared = crocket_mul_add(gap, gap, squared);
    }
    state.gap =
        crocket_min(crocket_reduce_min(squared, CROCKET_ALL(state.partner)), crocket_real(t, 9));
    crocket_scalar has_won = crocket_less(state.gap, crocket_mul(x.at[1], crocket_real(t, 0.03)));
    crocket_scalar finish =
        context ? crocket_race_end_keeping(has_won, state.gap, CROCKET_ALL(state), &points)
                : crocket_race_end(has_won, state.gap, CROCKET_ALL(state));

    crocket_scalar y[] = {crocket_cast(finish, CROCKET_REAL),
                          crocket_cast(state.search, CROCKET_REAL),
                          crocket_cast(state.partner, CROCKET_REAL), state.gap};
    crocket_output(t, "y", CROCKET_ALL(y));
    if (context)
        crocket_matrix_output(t, "points", points);
}

void trace_steps_then_joints(crocket_trace *t, void *context) {
    enum { KNOTS = 5 };
    (void)context;
    const uint32_t n = (uint32_t)crocket_robot_describe(crocket_trace_robot(t))->n_v;
    crocket_port all = crocket_declare(t, "knots", CROCKET_INPUT, CROCKET_REAL,
                                       (crocket_shape){2, .extent = {KNOTS, n}});
    crocket_array qd = crocket_tangent_input(t, "speeds");
    crocket_matrix q = crocket_matrix_new(t, CROCKET_REAL, KNOTS + 1, n),
                   tau = crocket_matrix_new(t, CROCKET_REAL, KNOTS, n);
    crocket_scalar knot = crocket_each(U32(KNOTS)), j = crocket_each(U32(n));
    crocket_write(q, knot, j, crocket_load(all, crocket_mul_add(knot, U32(n), j)));
    crocket_each_end(t);
    crocket_each_end(t);

    crocket_function rnea =
        crocket_function_of(t, "rnea", (crocket_setting[]){{"formulation", "parallel"}, {0}});
    knot = crocket_each(U32(KNOTS));
    crocket_function_call(rnea, (crocket_argument[]){{"qd", qd}, {"qdd", qd}, {0}},
                          (crocket_row_argument[]){{"q", q, knot}, {"tau", tau, knot}, {0}});
    crocket_each_end(t);

    knot = crocket_loop(U32(KNOTS), qd);
    crocket_results next =
        crocket_function_call(rnea, (crocket_argument[]){{"qd", qd}, {0}},
                              (crocket_row_argument[]){{"q", q, knot}, {"qdd", tau, knot}, {0}});
    qd = crocket_result(t, next, "tau", n);
    for (uint32_t k = 0; k < n; k++)
        qd.at[k] = crocket_sin(qd.at[k]);
    crocket_loop_end(t, qd);
    crocket_output(t, "y", qd);
}

void trace_wide_search(crocket_trace *t, void *stops_at_first) {
    enum { COUNT = 700, BLOCKS = 3 };
    crocket_scalar x = crocket_input(t, "x", 1).at[0];
    crocket_port y =
        crocket_declare(t, "y", CROCKET_OUTPUT, CROCKET_REAL,
                        (crocket_shape){1, .extent = {stops_at_first ? 1 : COUNT + 1}});
    crocket_scalar k = (stops_at_first ? crocket_map : crocket_each)(U32(COUNT));
    crocket_suggest_blocks(t, BLOCKS);
    crocket_scalar wave = crocket_sin(crocket_mul(crocket_cast(k, CROCKET_REAL), x));
    if (stops_at_first) {
        crocket_scalar place = crocket_cast(k, CROCKET_REAL);
        crocket_reduce_any(crocket_less(crocket_real(t, 0.9999), wave), CROCKET_ALL(place));
        crocket_store(y, U32(0), place);
        return;
    }
    crocket_store(y, k, wave);
    crocket_each_end(t);
    crocket_store(y, U32(COUNT), x);
    crocket_store(y, U32(COUNT / 2), x); /* which must come after every block's */
}

/* Its matrix is so large that it may lie in scratch. The context is its type. */
static void trace_large_function(crocket_trace *t, void *type) {
    enum { USED = 40, CAPACITY = 4100 };
    crocket_scalar x = crocket_input(t, "x", 1).at[0];
    crocket_matrix m = crocket_matrix_new(t, *(crocket_type *)type, CAPACITY, 1),
                   y = crocket_matrix_new(t, CROCKET_REAL, USED, 1);
    crocket_scalar k = crocket_each(U32(USED));
    crocket_write(
        m, k, U32(0),
        crocket_cast(crocket_add(x, crocket_cast(k, CROCKET_REAL)), *(crocket_type *)type));
    crocket_each_end(t);
    k = crocket_each(U32(USED));
    crocket_write(
        y, k, U32(0),
        crocket_cast(crocket_read(m, crocket_sub(U32(USED - 1), k), U32(0)), CROCKET_REAL));
    crocket_each_end(t);
    crocket_matrix_output(t, "y", y);
}

void trace_large_callees(crocket_trace *t, void *context) {
    static crocket_type types[] = {CROCKET_F64, CROCKET_U32};
    (void)context;
    crocket_matrix x = crocket_matrix_input(t, "x", 2, 1),
                   y = crocket_matrix_new(t, CROCKET_REAL, 2, 40);
    crocket_function wide = crocket_function_trace(t, "wide", trace_large_function, &types[0]),
                     narrow = crocket_function_trace(t, "narrow", trace_large_function, &types[1]);
    crocket_scalar k = crocket_each(U32(2));
    const crocket_row_argument rows[] = {{"x", x, k}, {"y", y, k}, {0}};
    crocket_if(crocket_less(crocket_read(x, k, U32(0)), crocket_real(t, 0)), (crocket_array){0});
    crocket_function_call(wide, NULL, rows);
    crocket_else(t, (crocket_array){0});
    crocket_function_call(narrow, NULL, rows);
    crocket_if_end(t, (crocket_array){0});
    crocket_each_end(t);
    crocket_matrix_output(t, "y", y);
}

static const char *const variants[] = {
    "tier=thread,threads=64",
    "tier=block,threads=64",
    "tier=warp",
    "tier=split,threads=64",
    "tier=block,threads=96",
    "tier=warp,problems=4,threads=64",
    "tier=thread,threads=32,budget=100",
    "tier=block,threads=256",
    "tier=block,threads=128,shared-memory=2000",
};

void add_random_solver_trials(trial_list *trials, unsigned first_seed, unsigned count) {
    const crocket_robot *robot = parse_robot(random_urdf(8, 4, false), NULL);
    for (unsigned seed = first_seed; seed < first_seed + count; seed++)
        add_limited_trial(trials,
                          random_solver_kernel(robot, seed, variants[seed % COUNT_OF(variants)]),
                          seed % 2 ? CROCKET_F32 : CROCKET_F64, 33);
}

void add_team_trials(trial_list *trials, bool at_full_size, unsigned every) {
    const struct {
        const char *name;
        crocket_trace_function *function;
        void *context;
    } traces[] = {
        {"tree", trace_tree, at_full_size ? &full_tree : &small_tree},
        {"newton", trace_newton, at_full_size ? &full_newton : &small_newton},
        {"riccati", trace_riccati, at_full_size ? &full_riccati : &small_riccati},
        {"searches", trace_racing_searches, NULL},
        {"keeper", trace_racing_searches, trials},
        {"optimiser", trace_steps_then_joints, NULL},
        {"waves", trace_wide_search, NULL},
        {"crest", trace_wide_search, trials},
        {"callees", trace_large_callees, NULL},
    };
    const crocket_robot *robot = parse_robot(random_urdf(3, 11, false), NULL);
    unsigned turn = 0;
    for (size_t i = 0; i < (at_full_size ? 3 : COUNT_OF(traces)); i++)
        for (size_t v = 0; v < COUNT_OF(variants); v++)
            for (crocket_type type = CROCKET_F32; type <= CROCKET_F64; type++) {
                if (turn++ % every == 0)
                    add_limited_trial(trials,
                                      trace_kernel_with(robot, traces[i].name, traces[i].function,
                                                        traces[i].context, variants[v]),
                                      type, at_full_size ? 1 : 33);
            }
}
