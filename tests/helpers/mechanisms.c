/* Looks into a robot's mechanism. */
#include "helpers/mechanisms.h"

static void destroy_tables(void *m) {
    crocket_mechanism_destroy(m);
}

const crocket_mechanism *tables_of(const crocket_robot *robot) {
    crocket_mechanism *m;
    EXPECT_OK(crocket_mechanism_create(robot, &m));
    arena_defer(test_memory, destroy_tables, m);
    return m;
}

const char *refusal_of(const crocket_mechanism *m) {
    return crocket_mechanism_describe(m)->refusal;
}

static const crocket_mechanism_array *array_named(const crocket_mechanism *m, const char *name) {
    const crocket_mechanism_array *array = crocket_mechanism_find_array(m, name);
    ck_assert_msg(array, "there is no array %s", name);
    return array;
}

const double *values_of(const crocket_mechanism *m, const char *array) {
    return array_named(m, array)->values;
}

size_t rows_in(const crocket_mechanism *m, const char *array) {
    return array_named(m, array)->rows;
}

void expect_array(const crocket_mechanism *m, const char *array, const double *expected,
                  size_t count) {
    ck_assert_uint_eq(rows_in(m, array) * array_named(m, array)->columns, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(values_of(m, array)[i] == expected[i], "%s[%zu] is %.17g, not %.17g", array,
                      i, values_of(m, array)[i], expected[i]);
}
