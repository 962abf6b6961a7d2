/* Checks of derivatives. All take problems that have been solved in double. */
#pragma once

#include "helpers.h"

/* The settings, for the thread tier of the derivative in `mode`. */
const char *in_mode(const char *mode, const char *settings);

/* Forward mode against central differences. */
void expect_slopes(const problems *forward, double step, double tolerance);

/* grad_y . J d_x = J' grad_y . d_x, for each input by itself. */
void expect_transposed(problems forward, const problems *reverse, double tolerance);

/* ---- smooth_trace.c ---- */

/* A seeded program with matrices, loops, ifs, eaches, maps and calls. It is smooth wherever its
 * branches do not change. It reads 6 reals "x" and a u32 "n", and gives 3 reals "y" and 6 "log".
 * The context points to the seed, a uint64_t. */
crocket_trace_function trace_smooth_program;
