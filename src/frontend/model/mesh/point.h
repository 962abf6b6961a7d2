/* Points and balls in plain doubles. */
#pragma once

#include "frontend/model/geometry.h"
#include "util/arena.h"

#include <math.h>

typedef struct {
    double at[3];
} point;

typedef struct {
    point center;
    double radius;
} ball;

typedef VECTOR(point) point_list;
typedef VECTOR(ball) ball_list;

static const point zero_point;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline double clamped(double x, double low, double high) {
    return greater(low, lesser(high, x));
}

/* p + t * direction. */
static inline point point_along(point p, double t, point direction) {
    return (point){{p.at[0] + t * direction.at[0], p.at[1] + t * direction.at[1],
                    p.at[2] + t * direction.at[2]}};
}

static inline point point_minus(point a, point b) {
    return (point){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

static inline double point_dot(point a, point b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline point point_cross(point a, point b) {
    return (point){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                    a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline double point_length(point p) {
    return sqrt(point_dot(p, p));
}

static inline point point_scaled(double factor, point p) {
    return (point){{factor * p.at[0], factor * p.at[1], factor * p.at[2]}};
}

/* Of length 1, unless it is zero. */
static inline point point_unit(point p) {
    double length = point_length(p);
    return length > 0 ? point_scaled(1 / length, p) : p;
}

static inline double squared_distance(const point *a, const point *b) {
    double x = a->at[0] - b->at[0], y = a->at[1] - b->at[1], z = a->at[2] - b->at[2];
    return x * x + y * y + z * z;
}

static inline point point_rotated(const pose *x, point p) {
    point out;
    for (int i = 0; i < 3; i++)
        out.at[i] =
            x->rotation[i][0] * p.at[0] + x->rotation[i][1] * p.at[1] + x->rotation[i][2] * p.at[2];
    return out;
}

static inline point point_moved(const pose *x, point p) {
    point out = point_rotated(x, p);
    for (int i = 0; i < 3; i++)
        out.at[i] += x->translation[i];
    return out;
}

/* Undoes point_rotated. */
static inline point point_rotated_back(const pose *x, point p) {
    point out = zero_point;
    for (int i = 0; i < 3; i++)
        out = point_along(out, p.at[i],
                          (point){{x->rotation[i][0], x->rotation[i][1], x->rotation[i][2]}});
    return out;
}

/* The axis along which it is longest. */
static inline int main_axis(point p) {
    int axis = fabs(p.at[1]) > fabs(p.at[0]);
    return fabs(p.at[2]) > fabs(p.at[axis]) ? 2 : axis;
}

/* A unit vector at right angles to a unit vector. */
static inline point point_across(point p) {
    point other = zero_point;
    other.at[(main_axis(p) + 1) % 3] = 1;
    return point_unit(point_cross(p, other));
}

/* Which of 6 * side * side tiles on a cube's faces a direction goes through. */
static inline int direction_tile(point direction, int side) {
    int axis = main_axis(direction), tile = 2 * axis + (direction.at[axis] < 0);
    double scale = 0.499 * side / greater(fabs(direction.at[axis]), 1e-300);
    for (int i = 1; i < 3; i++)
        tile = tile * side + (int)(0.5 * side + scale * direction.at[(axis + i) % 3]);
    return tile;
}
