/* The limits of speed, acceleration and jerk. */
#include "frontend/algorithms/planning/timing.h"

#include <math.h>

/* Between this and LARGEST_SETTING, no step of the timing leaves the range of a float. */
static const double least_limit = 1e-6;

/* In seconds: the defaults reach top speed, and full acceleration, in so long. */
static const double gentle_rise = 1, gentle_ramp = 0.1;

crocket_array read_limit(motion_limits *limits, const char *key, const char *port, size_t count,
                         double typical) {
    crocket_trace *trace = limits->trace;
    crocket_array values =
        !count || is_one_number(trace, key)
            ? repeated(trace, read_real(trace, key, port, typical), count ? count : 1)
            : read_reals(trace, (real_setting){key, port, {.rank = 1, .extent = {count}}, typical});
    for (size_t c = 0; c < values.count; c++) {
        double known;
        if (crocket_is_known(values.at[c], &known) && known < least_limit)
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" must be at least %g", key,
                               least_limit);
        limits->is_valid =
            crocket_and(limits->is_valid, is_between(least_limit, values.at[c], LARGEST_SETTING));
    }
    return values;
}

/* The robot's speeds already allow for its mimic joints. The setting can only lower them. */
static crocket_array read_speeds(motion_limits *limits) {
    crocket_trace *trace = limits->trace;
    crocket_rely_on(trace, CROCKET_RATINGS);
    bool has_setting = is_given(trace, "max-speed");
    crocket_array speeds = has_setting
                               ? read_limit(limits, "max-speed", "max_speed", limits->n, 2)
                               : repeated(trace, crocket_real(trace, LARGEST_SETTING), limits->n);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        if (!has_setting && !isfinite(joint->velocity))
            crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                               "the speed limit of joint \"%.200s\" is 0 or missing; give "
                               "\"max-speed\", or lock the joint",
                               joint->name);
        if (joint->velocity < least_limit)
            crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                               "the speed limit of joint \"%.200s\" is below %g; lock the joint",
                               joint->name, least_limit);
        speeds.at[c] = at_most(speeds.at[c], joint->velocity);
    }
    return speeds;
}

motion_limits read_motion_limits(crocket_trace *trace) {
    refuse_quaternion_joints(trace, "a motion");
    limit_derivatives(trace, 0, "a timed motion has no derivative, since it changes in steps");
    motion_limits limits = {trace, (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_q,
                            .is_valid = crocket_constant(trace, CROCKET_BOOL, true)};
    limits.speed = read_speeds(&limits);
    limits.acceleration =
        is_given(trace, "max-acceleration")
            ? read_limit(&limits, "max-acceleration", "max_acceleration", limits.n, 10)
            : scaled_by(trace, limits.speed, crocket_real(trace, 1 / gentle_rise));
    limits.jerk = is_given(trace, "max-jerk")
                      ? read_limit(&limits, "max-jerk", "max_jerk", limits.n, 300)
                      : scaled_by(trace, limits.acceleration, crocket_real(trace, 1 / gentle_ramp));
    read_loads(&limits);
    return limits;
}

crocket_scalar full_ramp(const motion_limits *limits, size_t coordinate) {
    crocket_scalar jerk = limits->jerk.at[coordinate];
    return crocket_min(crocket_div(limits->acceleration.at[coordinate], jerk),
                       crocket_sqrt(crocket_div(limits->speed.at[coordinate], jerk)));
}

crocket_scalar longest_ramp(const motion_limits *limits) {
    crocket_scalar ramp = crocket_real(limits->trace, 1e-4);
    for (size_t c = 0; c < limits->n; c++)
        ramp = crocket_max(ramp, full_ramp(limits, c));
    return ramp;
}

crocket_array times_at_top_speed(const motion_limits *limits, crocket_array step) {
    crocket_array each = crocket_array_new(limits->trace, step.count);
    for (size_t c = 0; c < step.count; c++)
        each.at[c] = crocket_mul(step.at[c],
                                 crocket_div(crocket_real(limits->trace, 1), limits->speed.at[c]));
    return each;
}

crocket_scalar largest_of(crocket_trace *trace, crocket_array values) {
    return largest_ratio(trace, values, repeated(trace, crocket_real(trace, 1), values.count));
}

crocket_scalar largest_ratio(crocket_trace *trace, crocket_array values, crocket_array limits) {
    crocket_scalar largest = crocket_real(trace, 0), one = crocket_real(trace, 1);
    for (size_t c = 0; c < values.count; c++)
        largest = crocket_max(
            largest, crocket_mul(crocket_abs(values.at[c]), crocket_div(one, limits.at[c])));
    return largest;
}

/* The line takes `cruise` at top speed, and rise^2 is its length over the acceleration. A
 * trapezoid of speeds takes cruise + rise^2 / cruise, and a triangle 2 rise. */
crocket_scalar straight_time(const motion_limits *limits, crocket_array from, crocket_array to) {
    crocket_trace *trace = limits->trace;
    crocket_array step = step_between(trace, from, to);
    crocket_scalar rise_squared = largest_ratio(trace, step, limits->acceleration);
    crocket_scalar cruise = crocket_max(largest_ratio(trace, step, limits->speed),
                                        at_least(crocket_sqrt(rise_squared), 1e-20));
    return crocket_add(cruise, crocket_div(rise_squared, cruise));
}
