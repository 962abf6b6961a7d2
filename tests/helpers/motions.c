#include "helpers/motions.h"

#include <float.h>

knots knots_of(problems set, size_t problem) {
    ck_assert_msg(*row_of_port(set, "status", problem) == 0, "problem %zu is not solved", problem);
    return (knots){port_width(&set, "knot_q") / port_width(&set, "knot_t"),
                   (size_t)*row_of_port(set, "knot_count", problem),
                   row_of_port(set, "knot_t", problem),
                   row_of_port(set, "knot_q", problem),
                   row_of_port(set, "knot_qd", problem),
                   row_of_port(set, "knot_qdd", problem),
                   *row_of_port(set, "duration", problem)};
}

state on_span(knots m, size_t span, double fraction) {
    state s = {0};
    double width = span + 1 < m.count ? m.t[span + 1] - m.t[span] : 0, t = fraction * width;
    for (size_t c = 0, i = span * m.n; c < m.n; c++, i++) {
        s.jerk[c] = width > 0 ? (m.qdd[i + m.n] - m.qdd[i]) / width : 0;
        s.qdd[c] = m.qdd[i] + s.jerk[c] * t;
        s.qd[c] = m.qd[i] + m.qdd[i] * t + s.jerk[c] * t * t / 2;
        s.q[c] = m.q[i] + m.qd[i] * t + m.qdd[i] * t * t / 2 + s.jerk[c] * t * t * t / 6;
    }
    return s;
}

state at_time(knots m, double t) {
    size_t span = 0;
    while (span + 1 < m.count && m.t[span + 1] <= t)
        span++;
    return on_span(m, span,
                   span + 1 < m.count ? fmax(t - m.t[span], 0) / (m.t[span + 1] - m.t[span]) : 0);
}

size_t point_count(knots m) {
    return (m.count - 1) * PARTS + 1;
}

state point_at(knots m, size_t index) {
    return on_span(m, index / PARTS, (double)(index % PARTS) / PARTS);
}

double greatest_gap(const double *a, const double *b, size_t n) {
    double most = 0;
    for (size_t c = 0; c < n; c++)
        most = fmax(most, fabs(a[c] - (b ? b[c] : 0)));
    return most;
}

/* By a grid that closes in on its best point. */
static double closest_on_span(knots m, size_t span, const double *waypoint) {
    double best = 0.5, least = INFINITY;
    for (int level = 0; level < 12; level++) {
        double centre = best;
        for (int i = -8; i <= 8; i++) {
            double fraction = fmin(fmax(centre + ldexp(i, -4 - 3 * level), 0), 1);
            double gap = greatest_gap(on_span(m, span, fraction).q, waypoint, m.n);
            if (gap < least)
                least = gap, best = fraction;
        }
    }
    return least;
}

/* Only spans near the waypoint are searched. That can only overstate the answer. */
double closest_pass(knots m, const double *waypoint) {
    double least = INFINITY;
    for (size_t k = 0; k < m.count; k++)
        least = fmin(least, greatest_gap(m.q + k * m.n, waypoint, m.n));
    for (const double *q = m.q; least > 0 && q < m.q + (m.count - 1) * m.n; q += m.n)
        if (greatest_gap(q, waypoint, m.n) <= least + greatest_gap(q, q + m.n, m.n))
            least = fmin(least, closest_on_span(m, (size_t)(q - m.q) / m.n, waypoint));
    return least;
}

double slowest_between(knots m, double begin, double end) {
    double least = INFINITY;
    for (size_t k = 0; k < m.count; k++)
        if (m.t[k] >= begin && m.t[k] <= end)
            least = fmin(least, greatest_gap(m.qd + k * m.n, NULL, m.n));
    return least;
}

double rounding_of(crocket_type precision) {
    return precision == CROCKET_F32 ? FLT_EPSILON : DBL_EPSILON;
}

void expect_sound(const crocket_robot *robot, knots m, rates most, crocket_type precision) {
    ck_assert(m.t[0] == 0 && m.t[m.count - 1] == m.duration);
    const double epsilon = rounding_of(precision);
    for (size_t span = 0; span + 1 < m.count; span++) {
        ck_assert(m.t[span] < m.t[span + 1]);
        state end = on_span(m, span, 1), next = on_span(m, span + 1, 0);
        double size = 1 + greatest_gap(next.q, NULL, m.n), speed = greatest_gap(next.qd, NULL, m.n);
        ck_assert(greatest_gap(end.q, next.q, m.n) <= 4 * epsilon * (size + speed * m.duration));
        ck_assert(greatest_gap(end.qd, next.qd, m.n) <=
                  4 * epsilon * (speed + most.acceleration * m.duration));
    }
    for (size_t i = 0; i < point_count(m); i++) {
        state s = point_at(m, i);
        for (size_t c = 0; c < m.n; c++) {
            const crocket_joint_info *joint = crocket_robot_coordinate(robot, (int)c);
            double slack = i % PARTS ? 4 * epsilon * (1 + fabs(s.q[c])) : 0;
            if (!(s.q[c] >= joint->lower - slack && s.q[c] <= joint->upper + slack &&
                  fabs(s.qd[c]) <= fmin(most.speed, joint->velocity) &&
                  fabs(s.qdd[c]) <= most.acceleration && fabs(s.jerk[c]) <= most.jerk))
                ck_abort_msg("span %zu, coordinate %zu: %g %g %g %g", i / PARTS, c, s.q[c], s.qd[c],
                             s.qdd[c], s.jerk[c]);
        }
    }
    state last = on_span(m, m.count - 1, 0);
    ck_assert(greatest_gap(last.qd, NULL, m.n) == 0 && greatest_gap(last.qdd, NULL, m.n) == 0);
}

void expect_ends(knots m, const double *from, const double *to) {
    ck_assert_double_eq(greatest_gap(m.q, from, m.n), 0);
    ck_assert(greatest_gap(m.q + (m.count - 1) * m.n, to, m.n) == 0);
}

void expect_still(problems set, size_t problem, int status, const double *q, size_t n) {
    ck_assert_double_eq(*row_of_port(set, "status", problem), status);
    ck_assert(*row_of_port(set, "duration", problem) == 0 &&
              *row_of_port(set, "knot_count", problem) == 1);
    for (size_t i = 0; i < port_width(&set, "q_traj"); i++)
        ck_assert_double_eq(row_of_port(set, "q_traj", problem)[i], q[i % n]);
    for (size_t i = 0; i < port_width(&set, "knot_q"); i++)
        ck_assert(row_of_port(set, "knot_q", problem)[i] == q[i % n] &&
                  row_of_port(set, "knot_qd", problem)[i] == 0);
}
