/* A robot's mechanism through the public calls. It ends with the test. */
#pragma once

#include "helpers/helpers.h"

const crocket_mechanism *tables_of(const crocket_robot *robot);
const char *refusal_of(const crocket_mechanism *m);

const double *values_of(const crocket_mechanism *m, const char *array);
size_t rows_in(const crocket_mechanism *m, const char *array);

/* The array has exactly these numbers. */
#define EXPECT_ARRAY(m, array, ...)                                                                \
    expect_array(m, array, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))
void expect_array(const crocket_mechanism *m, const char *array, const double *expected,
                  size_t count);
