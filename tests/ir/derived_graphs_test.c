/* Derivatives as graphs: they pass the verifier, agree rolled and unrolled, and run in every tier.
 */
#include "suites.h"

#include "frontend/trace/tracer.h"
#include "helpers/graphs.h"
#include "helpers/slopes.h"
#include "helpers/tangle.h"
#include "helpers/teams.h"
#include "ir/diff/differentiate.h"
#include "ir/passes/canonical.h"
#include "ir/passes/unroll.h"

enum { BATCH = 5 };

static const crocket_robot *small_tree(void) {
    return parse_robot(random_urdf(3, 5, false), NULL);
}

static const ir_outline *recorded(crocket_trace_function *function, void *context) {
    trace_part part = {"tested", function, context, false};
    return ir_canonical(test_memory,
                        trace_record(test_memory, small_tree(), &part, 1, (crocket_settings){0}));
}

static const ir_outline *derived(const ir_outline *source, bool is_reverse) {
    ir_selection reals = {0};
    for (uint32_t p = 0; p < source->graph->ports.count; p++) {
        const crocket_port_info *port = &source->graph->ports.at[p];
        uint64_t bit = (uint64_t)ir_is_float(port->type) << p;
        reals.inputs |= port->kind == CROCKET_INPUT ? bit : 0;
        reals.outputs |= port->kind == CROCKET_OUTPUT ? bit : 0;
    }
    const ir_outline *made =
        (is_reverse ? ir_reverse_mode : ir_forward_mode)(test_memory, source, reals);
    return ir_canonical(test_memory, verified(is_reverse ? "reverse" : "forward", made));
}

START_TEST(derivatives_of_derivatives_are_well_formed) {
    FAIL_ON_RAISE;
    for (uint64_t seed = 6 * (uint64_t)_i; seed < 6 * (uint64_t)_i + 6; seed++)
        derived(derived(recorded(trace_smooth_program, &seed), _i % 2), _i / 2 % 2);
    job_finish();
}
END_TEST

/* These have fields in their loops and branches, detached values and probes. Some values are
 * rounded to float, which finite differences could not bear. */
START_TEST(random_solvers_have_transposed_derivatives) {
    FAIL_ON_RAISE;
    for (uint64_t seed = 6 * (uint64_t)_i; seed < 6 * (uint64_t)_i + 6; seed++) {
        const ir_outline *source = recorded(trace_random_solver, &(solver_recipe){seed, false});
        problems both[2];
        for (int mode = 0; mode < 2; mode++) {
            const crocket_kernel *kernel =
                random_solver_kernel(small_tree(), seed, in_mode(mode ? "reverse" : "forward", ""));
            both[mode] =
                run_graph(derived(source, mode), random_problems(kernel, BATCH, seed), CROCKET_F64);
        }
        expect_transposed(both[0], &both[1], 1e-4);
    }
    job_finish();
}
END_TEST

/* ---- Fields ---- */

static crocket_scalar whole_part(crocket_scalar x, double scale) {
    return crocket_cast(crocket_mul(crocket_abs(x), crocket_like(x, scale)), CROCKET_U32);
}

static void add_items(crocket_array sums, crocket_scalar field) {
    for (size_t k = 0; k < sums.count; k++) {
        crocket_scalar item = field;
        crocket_take_item(CROCKET_ALL(item), (int)k);
        sums.at[k] = crocket_add(sums.at[k], item);
    }
}

/* Every way between plain scalars and fields, with indices that are known and that are not. */
static void trace_fields(crocket_trace *t, void *context) {
    (void)context;
    crocket_domain joints = crocket_joints(t);
    crocket_array q = crocket_configuration_input(t, "q"), x = crocket_input(t, "x", 3),
                  y = crocket_zeros(t, 4);
    crocket_scalar own = crocket_joint_rates(t, q), down[] = {crocket_sin(own), x.at[0]};
    crocket_scan_down(joints, CROCKET_ALL(down));
    crocket_scalar inherited = down[0], other = own,
                   picked = crocket_pick(x, whole_part(down[1], 4));
    crocket_take(CROCKET_ALL(other), whole_part(down[0], 7));
    down[0] = crocket_sin(crocket_mul_add(down[0], other, crocket_mul(picked, down[1])));
    down[1] = crocket_neg(x.at[1]);
    crocket_scan_end(t, CROCKET_ALL(down));

    crocket_scalar up;
    crocket_scan_up(joints, CROCKET_ALL(up));
    up = crocket_cos(crocket_mul_add(up, x.at[2], crocket_mul(down[0], inherited)));
    crocket_scan_end(t, CROCKET_ALL(up));
    add_items(y, up);

    crocket_scalar above = up, below = down[0], anywhere = up;
    crocket_take_ancestor(CROCKET_ALL(above));
    crocket_take_descendant(CROCKET_ALL(below));
    crocket_scalar pairs = crocket_mul_add(above, below, x.at[2]);
    crocket_sum_up(crocket_ancestor_pairs(t), CROCKET_ALL(pairs));
    add_items(y, pairs);
    crocket_take(CROCKET_ALL(anywhere), whole_part(x.at[0], 9));
    add_items(y, anywhere);

    /* The last joint has a NaN, and is not taken. */
    crocket_array signs = crocket_array_new(t, q.count);
    for (size_t j = 0; j < q.count; j++)
        signs.at[j] = crocket_real(t, j + 1 < q.count ? 2 : -2);
    crocket_scalar root = crocket_add(own, crocket_field(joints, signs));
    crocket_scan_down(joints, CROCKET_ALL(own));
    own = crocket_mul(own, crocket_sqrt(root));
    crocket_scan_end(t, CROCKET_ALL(own));
    add_items(y, own);
    crocket_output(t, "y", y);
}

START_TEST(rolled_fields_have_the_derivatives_of_unrolled_ones) {
    FAIL_ON_RAISE;
    const ir_outline *source = recorded(trace_fields, NULL), *rolled = derived(source, _i);
    EXPECT_CONTAINS(dump_of_graph(rolled), "scan_up");
    problems set = random_problems(
        trace_kernel(small_tree(), "fields", trace_fields, in_mode(_i ? "reverse" : "forward", "")),
        20, 1);
    problems got = run_graph(rolled, set, CROCKET_F64),
             expected = run_graph(derived(ir_unroll(test_memory, source), _i), set, CROCKET_F64);
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set.kernel, p)); p++)
        expect_within(port->name, got.values[p], expected.values[p], set.batch * port->width,
                      1e-13);
    job_finish();
}
END_TEST

/* ---- Emitted code ---- */

START_TEST(every_tier_gives_the_interpreters_bits) {
    static const char *const tiers[] = {"tier=thread", "tier=warp,problems=2",
                                        "tier=block,threads=64"};
    const char *tier = arena_printf(test_memory, "derivative=reverse,%s", tiers[_i]);
    uint64_t seed = 2 + (uint64_t)_i;
    trial_list trials = {0};
    add_trial(&trials, trace_kernel_with(small_tree(), "smooth", trace_smooth_program, &seed, tier),
              CROCKET_F32);
    add_trial(&trials,
              _i ? make_kernel(small_tree(), "rnea",
                               arena_printf(test_memory, "formulation=parallel,%s", tier))
                 : make_kernel(small_tree(), "rollout",
                               arena_printf(test_memory,
                                            "formulation=factorized,steps=500,dt=0.0001,%s", tier)),
              CROCKET_F64);
    ck_assert_uint_eq(trials.count, 2);
    trials.at[0].set.batch = trials.at[1].set.batch = 3;
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++) {
        const char *fault = fault_of(trials, i);
        ck_assert_msg(!fault, "%s", fault);
    }
}
END_TEST

void add_derived_graphs_tests(TCase *to) {
    tcase_add_loop_test(to, derivatives_of_derivatives_are_well_formed, 0, 4);
    tcase_add_loop_test(to, random_solvers_have_transposed_derivatives, 0, 3);
    tcase_add_loop_test(to, rolled_fields_have_the_derivatives_of_unrolled_ones, 0, 2);
    tcase_add_loop_test(to, every_tier_gives_the_interpreters_bits, 0, 3);
}
