/* Timed motions as plain numbers. Their knots are judged as plain cubics. */
#pragma once

#include "helpers/cells.h"

enum { MOST_N = 8, PARTS = 8 /* of a span, at which it is judged */ };

typedef struct {
    size_t n, count;
    const double *t, *q, *qd, *qdd;
    double duration;
} knots;

typedef struct {
    double q[MOST_N], qd[MOST_N], qdd[MOST_N], jerk[MOST_N];
} state;

typedef struct {
    double speed, acceleration, jerk;
} rates;

knots knots_of(problems set, size_t problem);
state on_span(knots m, size_t span, double fraction);
state at_time(knots m, double t);
size_t point_count(knots m);
state point_at(knots m, size_t index);
double greatest_gap(const double *a, const double *b, size_t n);
double closest_pass(knots m, const double *waypoint);
double slowest_between(knots m, double begin, double end);
double rounding_of(crocket_type precision);

/* The spans join, the limits hold with no tolerance, and the motion ends at rest. */
void expect_sound(const crocket_robot *robot, knots m, rates most, crocket_type precision);
void expect_ends(knots m, const double *from, const double *to);
void expect_still(problems set, size_t problem, int status, const double *q, size_t n);
