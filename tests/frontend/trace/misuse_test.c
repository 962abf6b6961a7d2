/* Each misuse of the tracing API gives an error that names it. */
#include "suites.h"

#include <crocket/function.h>

static crocket_scalar foreign;
static crocket_function foreign_function;

/* With a context, it wrongly uses that value from outside. */
static void trace_pair(crocket_trace *t, void *outside) {
    crocket_array a = crocket_input(t, "a", 2);
    a.at[0] = outside ? *(crocket_scalar *)outside : a.at[0];
    crocket_output(t, "b", a);
    crocket_output(t, "c", a);
}

static void trace_table(crocket_trace *t, void *context) {
    crocket_declare(t, "rows", CROCKET_TABLE, CROCKET_REAL, (crocket_shape){1, {2}, false});
    trace_pair(t, context);
}

static void trace_by_columns(crocket_trace *t, void *context) {
    (void)context;
    crocket_port b =
        crocket_declare(t, "b", CROCKET_OUTPUT, CROCKET_REAL, (crocket_shape){2, {3, 2}, true});
    crocket_store(b, crocket_each(crocket_u32(t, 6)), crocket_real(t, 1));
    crocket_each_end(t);
}

static void trace_itself(crocket_trace *t, void *context) {
    crocket_function_trace(t, "itself", trace_itself, context);
}

static void keep_a_handle(crocket_trace *t, void *context) {
    foreign = crocket_input(t, "x", 1).at[0];
    foreign_function = crocket_function_trace(t, "pair", trace_pair, context);
    crocket_output(t, "y", CROCKET_ALL(foreign));
}

#define ARGUMENTS(...) ((crocket_argument[]){__VA_ARGS__, {0}})
#define CALL_ON_ROWS(...) crocket_function_call(f, NULL, (crocket_row_argument[]){__VA_ARGS__, {0}})

/* X(part of the message, the misuse). `x` is an input, `field` a field, `y` an output of two, `m` a
 * 2 x 2 matrix, `f` the function trace_pair, `yes` a traced bool and `any` a traced u32. */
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
    X("its map was never ended", crocket_map(zero))                                                \
    X("its each was never ended", crocket_each(two))                                               \
    X("after the each", any = crocket_each(two); crocket_each_end(t); crocket_neg(any))            \
    X("crocket_loop_end: no loop is open here; end the each first", crocket_each(two);             \
      crocket_loop_end(t, none))                                                                   \
    X("real is given where u32 is needed", crocket_loop(x, none))                                  \
    X("no column 2 in a matrix whose last is 1", crocket_write(m, zero, two, x))                   \
    X("crocket_read: there is no row 2", crocket_read(m, two, any))                                \
    X("\"frame\" of frame_poses has a null value",                                                 \
      crocket_call(t, "frame_poses", (crocket_setting[]){{"frame", NULL}, {0}}, NULL))             \
    X("has 2 columns, but its matrix has 3",                                                       \
      f = crocket_function_trace(t, "g", trace_by_columns, NULL);                                  \
      CALL_ON_ROWS({"b", crocket_matrix_new(t, CROCKET_REAL, 2, 3), zero}))                        \
    X("is column-major, and is stored in an each",                                                 \
      f = crocket_function_trace(t, "g", trace_by_columns, NULL);                                  \
      CALL_ON_ROWS({"b", crocket_matrix_new(t, CROCKET_REAL, 3, 2), zero}))                        \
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
    X("has no input \"z\"; its inputs are: q",                                                     \
      crocket_call(t, "crba", NULL, (crocket_argument[]){{"z", inputs}, {0}}))                     \
    X("M: wrong width", crocket_result(t, crocket_call(t, "crba", NULL, NULL), "M", 2))            \
    X("has no output \"N\"; its outputs are: M",                                                   \
      crocket_result(t, crocket_call(t, "crba", NULL, NULL), "N", 4))                              \
    X("a rollout of one step",                                                                     \
      crocket_call(t, "rollout", (crocket_setting[]){{"steps", "2"}, {"dt", "1"}, {0}}, NULL))     \
    X("of a whole kernel", crocket_call(t, "crba", (crocket_setting[]){{"only", "M"}, {0}}, NULL)) \
    X("only a table", crocket_rows(y))                                                             \
    X("unknown frame", crocket_find_frame(t, "nowhere"))                                           \
    X("no matrix has this type", crocket_matrix_new(t, CROCKET_BOOL, 1, 1))                        \
    X("from 1 to 2^24", crocket_matrix_new(t, CROCKET_REAL, 0, 1))                                 \
    X("from 1 to 2^24", crocket_matrix_new(t, CROCKET_REAL, (size_t)1 << 32, (size_t)1 << 32))     \
    X("crocket_read: a value of type real", crocket_read(m, x, zero))                              \
    X("crocket_write: a value of type u32", crocket_write(m, zero, zero, zero))                    \
    X("crocket_write: a field is given", crocket_write(m, zero, zero, field))                      \
    X("before it is set", crocket_read((crocket_matrix){0}, zero, zero))                           \
    X("cannot write to a matrix from outside", crocket_write(m, crocket_map(two), zero, x))        \
    X("a matrix is used after", crocket_if(yes, none);                                             \
      m = crocket_matrix_new(t, CROCKET_REAL, 1, 1); crocket_if_end(t, none);                      \
      crocket_read(m, zero, zero))                                                                 \
    X("a scan cannot make", crocket_scan_up(crocket_joints(t), none);                              \
      crocket_matrix_new(t, CROCKET_REAL, 1, 1))                                                   \
    X("no each is open", crocket_each_end(t))                                                      \
    X("two rounds may write one element of the 2 x 2", crocket_each(two);                          \
      crocket_write(m, any, zero, x); crocket_each_end(t))                                         \
    X("a round may read", any = crocket_each(two);                                                 \
      crocket_write(m, any, zero, crocket_read(m, zero, zero)); crocket_each_end(t))               \
    X("may store to one element of \"y\"", crocket_each(two); crocket_store(y, any, x);            \
      crocket_each_end(t))                                                                         \
    X("crocket_if: a value of type real", crocket_if(x, none))                                     \
    X("crocket_else: no if is open", crocket_else(t, none))                                        \
    X("crocket_if_end: no if is open", crocket_each(two); crocket_if_end(t, none))                 \
    X("crocket_if_end: wrong width", crocket_if(yes, inputs); crocket_if_end(t, none))             \
    X("one else at most", crocket_if(yes, none); crocket_else(t, none); crocket_else(t, none))     \
    X("after the branch that made it; values leave only through the state", crocket_if(yes, none); \
      x = crocket_exp(x); crocket_if_end(t, none); crocket_neg(x))                                 \
    X("not an outermost map", crocket_loop(two, none); crocket_map(two);                           \
      crocket_suggest_blocks(t, 2))                                                                \
    X("no loop, branch, map or each is open", crocket_suggest_rounds(t, 2))                        \
    X("the rounds are not from", crocket_map(two); crocket_suggest_rounds(t, 0))                   \
    X("too many blocks", crocket_map(two); crocket_suggest_blocks(t, CROCKET_MAX_BLOCKS + 1))      \
    X("crocket_log: a value of type u32", crocket_log(any))                                        \
    X("crocket_detach: a value of type bool", crocket_detach(yes))                                 \
    X("cannot hold a probe", crocket_scan_up(crocket_joints(t), none); crocket_probe("x", x))      \
    X("use crocket_broadcast", crocket_loop(two, CROCKET_ALL(x));                                  \
      crocket_loop_end(t, CROCKET_ALL(field)))                                                     \
    X("different domains", crocket_broadcast(crocket_ancestor_pairs(t), CROCKET_ALL(field)))       \
    X("cannot carry fields", crocket_map(two); crocket_loop(two, CROCKET_ALL(field));              \
      crocket_race_end(yes, x, CROCKET_ALL(field)))                                                \
    X("cannot name a function", crocket_function_trace(t, "a b", trace_pair, NULL))                \
    X("the body is null", crocket_function_trace(t, "g", NULL, NULL))                              \
    X("in the function g: b: a handle comes from another trace; a function gets",                  \
      crocket_function_trace(t, "g", trace_pair, &x))                                              \
    X("nest too deep", trace_itself(t, NULL))                                                      \
    X("crocket_function_of: \"only\" is a setting of a whole",                                     \
      crocket_function_of(t, "crba", (crocket_setting[]){{"only", "M"}, {0}}))                     \
    X("in the function frame_poses: unknown frame",                                                \
      crocket_function_of(t, "frame_poses", (crocket_setting[]){{"frame", "nowhere"}, {0}}))       \
    X("before it is made", crocket_function_inline((crocket_function){0}, NULL))                   \
    X("another trace", crocket_function_port(foreign_function, 0))                                 \
    X("no real output \"a\"", crocket_function_forward(f, (const char *[]){"a", NULL}, NULL))      \
    X("a list of ports is empty", crocket_function_reverse(f, NULL, (const char *[]){NULL}))       \
    X("pair has no input \"b\"", crocket_function_inline(f, ARGUMENTS({"b", inputs})))             \
    X("a: wrong width", crocket_function_call(f, ARGUMENTS({"a", none}), NULL))                    \
    X("is given twice", crocket_function_inline(f, ARGUMENTS({"a", inputs}, {"a", inputs})))       \
    X("nests in a scan", crocket_scan_up(crocket_joints(t), none);                                 \
      crocket_function_inline(f, NULL))                                                            \
    X("pair has no port \"z\"; its ports are: a, b, c", CALL_ON_ROWS({"z", m, zero}))              \
    X("another type", CALL_ON_ROWS({"a", crocket_matrix_new(t, CROCKET_F32, 1, 2), zero}))         \
    X("whole number", CALL_ON_ROWS({"a", crocket_matrix_new(t, CROCKET_REAL, 1, 3), zero}))        \
    X("past the last row", CALL_ON_ROWS({"b", m, any}))                                            \
    X("past the last row", CALL_ON_ROWS({"a", m, two}))                                            \
    X("may overlap an input",                                                                      \
      CALL_ON_ROWS({"a", m, zero}, {"b", m, crocket_cast(yes, CROCKET_U32)}))                      \
    X("with another output", CALL_ON_ROWS({"b", m, zero}, {"c", m, crocket_u32(t, 1)}))            \
    X("cannot write to a matrix from outside", crocket_map(two); CALL_ON_ROWS({"b", m, zero}))     \
    X("\"b\" went to rows", crocket_result(t, CALL_ON_ROWS({"b", m, zero}), "b", 2))               \
    X("is a table", f = crocket_function_trace(t, "g", trace_table, NULL);                         \
      CALL_ON_ROWS({"rows", m, zero}))

#define MESSAGE(message, ...) message,
static const char *const messages[] = {MISUSES(MESSAGE)};

static void misuse(crocket_trace *t, void *context) {
    crocket_array inputs = crocket_input(t, "x", 2), none = {0};
    crocket_scalar x = inputs.at[0], field = crocket_field(crocket_joints(t), inputs),
                   zero = crocket_u32(t, 0);
    crocket_port y = crocket_declare(t, "y", CROCKET_OUTPUT, CROCKET_REAL,
                                     (crocket_shape){.rank = 1, .extent = {2}});
    crocket_store(y, zero, x);
    crocket_scalar yes = crocket_is_finite(x), any = crocket_cast(x, CROCKET_U32),
                   two = crocket_u32(t, 2);
    crocket_matrix m = crocket_matrix_new(t, CROCKET_REAL, 2, 2);
    crocket_function f = crocket_function_trace(t, "pair", trace_pair, NULL);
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
