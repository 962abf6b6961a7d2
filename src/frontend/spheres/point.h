/* Points and balls in plain doubles. */
#pragma once

#include "frontend/model/geometry.h"

#include <math.h>

typedef struct {
    double at[3];
} point;

typedef struct {
    point center;
    double radius;
} ball;

static const point zero_point;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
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

/* Maps the unit square onto the unit sphere, keeping ratios of areas. */
static inline point point_on_sphere(double u, double v) {
    double z = 2 * u - 1, ring = sqrt(1 - z * z);
    return (point){{ring * cos(2 * M_PI * v), ring * sin(2 * M_PI * v), z}};
}
