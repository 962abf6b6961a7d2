/* An oriented box around some vertices: along their principal axes, or along the asset's if that
 * box is smaller. A piece of a smooth surface gets a thin one, however it is tilted. */
#include "frontend/world/asset_build.h"

#include <string.h>

enum { MOST_SAMPLES = 96 };

typedef struct {
    point rows[3];
} matrix;

static point times(const matrix *m, point p) {
    return (point){{point_dot(m->rows[0], p), point_dot(m->rows[1], p), point_dot(m->rows[2], p)}};
}

static point diagonal_of(const matrix *m) {
    return (point){{m->rows[0].at[0], m->rows[1].at[1], m->rows[2].at[2]}};
}

/* Of an even sample of the vertices, and not divided by their count. */
static matrix covariance_of(const vertex *vertices, size_t count) {
    matrix sum = {0};
    point first = zero_point;
    double taken = 0;
    for (size_t v = 0; v < count; v += count / MOST_SAMPLES + 1, taken++) {
        point p = point_minus(point_of(vertices[v]), point_of(*vertices));
        first = point_along(first, 1, p);
        for (int i = 0; i < 3; i++)
            sum.rows[i] = point_along(sum.rows[i], p.at[i], p);
    }
    for (int i = 0; i < 3; i++)
        sum.rows[i] = point_along(sum.rows[i], -first.at[i] / taken, first);
    return sum;
}

/* About the eigenvector with the greatest eigenvalue, from a high power of the matrix. */
static point greatest_axis(matrix m) {
    for (int round = 0; round < 4; round++) {
        point diagonal = diagonal_of(&m);
        double scale = 1 / greater(diagonal.at[main_axis(diagonal)], 1e-100);
        matrix before = m;
        for (int i = 0; i < 3; i++)
            m.rows[i] = times(&before, point_scaled(scale * scale, before.rows[i]));
    }
    point axis = m.rows[main_axis(diagonal_of(&m))];
    return point_length(axis) > 0.1 ? point_unit(axis) : (point){{1, 0, 0}};
}

/* The other two axes are those of a 2 x 2 matrix [a b; b c], across the first. */
static matrix principal_axes(const vertex *vertices, size_t count) {
    matrix m = covariance_of(vertices, count);
    point x = greatest_axis(m), u = point_across(x), v = point_cross(x, u);
    double b = point_dot(v, times(&m, u)),
           half = (point_dot(u, times(&m, u)) - point_dot(v, times(&m, v))) / 2,
           longer = fabs(half) + sqrt(half * half + b * b) + 1e-100;
    point y = point_unit(half < 0 ? point_along(v, b / longer, u) : point_along(u, b / longer, v));
    return (matrix){{x, y, point_cross(x, y)}};
}

/* The rotation's quaternion less 1. Negating two axes leaves the box as it is, so this takes the
 * form in which w is at least 1/2. */
static void write_turn(matrix m, float *turn) {
    point d = diagonal_of(&m);
    int kept = d.at[1] > d.at[0];
    kept = d.at[2] > d.at[kept] ? 2 : kept;
    if (d.at[kept] > d.at[0] + d.at[1] + d.at[2])
        for (int i = 1; i < 3; i++)
            m.rows[(kept + i) % 3] = point_scaled(-1, m.rows[(kept + i) % 3]);
    d = diagonal_of(&m);
    double w = sqrt(1 + d.at[0] + d.at[1] + d.at[2]) / 2;
    turn[0] = (float)(w - 1);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        turn[1 + i] = (float)((m.rows[k].at[j] - m.rows[j].at[k]) / (4 * w));
    }
}

/* Gives half its area. */
static double fit_box(const vertex *vertices, size_t count, matrix axes, float *box) {
    point origin = point_of(*vertices), low = zero_point, high = zero_point;
    for (size_t v = 1; v < count; v++) {
        point p = times(&axes, point_minus(point_of(vertices[v]), origin));
        for (int i = 0; i < 3; i++) {
            low.at[i] = lesser(low.at[i], p.at[i]);
            high.at[i] = greater(high.at[i], p.at[i]);
        }
    }
    point center = origin, size = point_minus(high, low);
    for (int i = 0; i < 3; i++)
        center = point_along(center, (low.at[i] + high.at[i]) / 2, axes.rows[i]);
    vertex rounded = {{(float)center.at[0], (float)center.at[1], (float)center.at[2]}};
    memcpy(box + BOX_CENTER, &rounded, sizeof rounded);
    point shift = times(&axes, point_minus(point_of(rounded), center));
    double spare = TURNING_ERROR * (point_length(size) + point_length(shift));
    for (int i = 0; i < 3; i++)
        box[BOX_HALF_EXTENTS + i] = (float)(size.at[i] / 2 + fabs(shift.at[i]) + spare);
    write_turn(axes, box + BOX_TURN);
    return size.at[0] * size.at[1] + size.at[1] * size.at[2] + size.at[2] * size.at[0];
}

void write_box(const vertex *vertices, size_t count, float *box) {
    static const matrix unturned = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};
    float other[BOX_WIDTH];
    if (fit_box(vertices, count, unturned, other) <
        fit_box(vertices, count, principal_axes(vertices, count), box))
        memcpy(box, other, sizeof other);
}
