/* Each misuse of the tracing API gives an error that names it. */
#include "../suites.h"

static crocket_scalar foreign;

static void keep_a_handle(crocket_trace *t, void *context) {
    (void)context;
    foreign = crocket_input(t, "x", 1).at[0];
    crocket_output(t, "y", CROCKET_ALL(foreign));
}

/* X(part of the message, the misuse). `x` is an input, `field` a field, and `y` an output of two.
 */
#define MISUSES(X)                                                                                 \
    X("another trace", crocket_add(x, foreign))                                                    \
    X("before it is set", crocket_output(t, "z", crocket_array_new(t, 2)))                         \
    X("y[1] is never set", (void)0)                                                                \
    X("stored twice", crocket_store(y, zero, x))                                                   \
    X("wrong width", crocket_bodies(t, CROCKET_ALL(x)))                                            \
    X("wrong width", crocket_loop(zero, CROCKET_ALL(x)); crocket_loop_end(t, none))                \
    X("type u32", crocket_add(x, zero))                                                            \
    X("type real", crocket_select(x, x, x))                                                        \
    X("after the loop", x = crocket_loop(zero, none); crocket_loop_end(t, none); crocket_neg(x))   \
    X("never ended", crocket_map(zero))                                                            \
    X("no loop is open", crocket_loop_end(t, none))                                                \
    X("no map is open", crocket_reduce_min(x, none))                                               \
    X("directly in a map", crocket_loop(zero, none);                                               \
      crocket_race_end(crocket_less(x, x), x, none))                                               \
    X("depends on the round", crocket_loop(crocket_map(zero), none);                               \
      crocket_race_end(crocket_less(x, x), x, none))                                               \
    X("no scan is open", crocket_scan_end(t, none))                                                \
    X("cannot store", crocket_store(y, crocket_map(zero), x))                                      \
    X("nests in a scan", crocket_scan_up(crocket_joints(t), none); crocket_map(zero))              \
    X("has not ended", crocket_scan_up(crocket_joints(t), CROCKET_ALL(x));                         \
      crocket_take_item(CROCKET_ALL(x), 0))                                                        \
    X("no such item", crocket_take_item(CROCKET_ALL(field), 2))                                    \
    X("plain scalar", crocket_output(t, "z", CROCKET_ALL(field)))                                  \
    X("different domains", x = field; crocket_take_ancestor(CROCKET_ALL(x));                       \
      crocket_add(x, field))                                                                       \
    X("before its child", crocket_domain_new(t, 2, (int[]){1, -1}, NULL))                          \
    X("cannot name a port", crocket_output(t, "class", CROCKET_ALL(x)))                            \
    X("two ports", crocket_output(t, "y", CROCKET_ALL(x)))                                         \
    X("after an output", crocket_input(t, "z", 1))                                                 \
    X("an output is loaded", crocket_load(y, zero))                                                \
    X("unknown algorithm", crocket_call(t, "rnae", NULL, NULL))                                    \
    X("has no option", crocket_call(t, "crba", (crocket_setting[]){{"frame", "l1"}, {0}}, NULL))   \
    X("q: wrong width",                                                                            \
      crocket_call(t, "crba", NULL, (crocket_argument[]){{"q", CROCKET_ALL(x)}, {0}}))             \
    X("has no input \"z\"",                                                                        \
      crocket_call(t, "crba", NULL, (crocket_argument[]){{"z", inputs}, {0}}))                     \
    X("M: wrong width", crocket_result(t, crocket_call(t, "crba", NULL, NULL), "M", 2))            \
    X("has no output \"N\"", crocket_result(t, crocket_call(t, "crba", NULL, NULL), "N", 4))       \
    X("a rollout of one step",                                                                     \
      crocket_call(t, "rollout", (crocket_setting[]){{"steps", "2"}, {"dt", "1"}, {0}}, NULL))     \
    X("of a whole kernel", crocket_call(t, "crba", (crocket_setting[]){{"only", "M"}, {0}}, NULL)) \
    X("only a table", crocket_rows(y))                                                             \
    X("unknown frame", crocket_find_frame(t, "nowhere"))

#define MESSAGE(message, ...) message,
static const char *const messages[] = {MISUSES(MESSAGE)};

static void misuse(crocket_trace *t, void *context) {
    crocket_array inputs = crocket_input(t, "x", 2), none = {0};
    crocket_scalar x = inputs.at[0], field = crocket_field(crocket_joints(t), inputs),
                   zero = crocket_u32(t, 0);
    crocket_port y = crocket_declare(t, "y", CROCKET_OUTPUT, CROCKET_REAL,
                                     (crocket_shape){.rank = 1, .extent = {2}});
    crocket_store(y, zero, x);
    ck_assert(!crocket_trace_failed(t));

    int which = *(const int *)context;
#define COMMIT(message, ...)                                                                       \
    if (which-- == 0) {                                                                            \
        __VA_ARGS__;                                                                               \
    }
    MISUSES(COMMIT)
    /* Whatever follows an error is harmless. */
    if (crocket_trace_failed(t))
        trace_reach_solver(t, NULL);
}

START_TEST(misuse_is_named) {
    const crocket_robot *robot = parse_robot(chain_urdf(2, "continuous"), NULL);
    trace_kernel(robot, "other", keep_a_handle, NULL);
    crocket_kernel *kernel;
    ck_assert_int_ne(crocket_kernel_trace(robot, "test", misuse, &_i, NULL, &kernel), CROCKET_OK);
    ck_assert_ptr_null(kernel);
    EXPECT_CONTAINS(crocket_last_error(), messages[_i]);
}
END_TEST

void add_misuse_tests(TCase *to) {
    tcase_add_loop_test(to, misuse_is_named, 0, COUNT_OF(messages));
}
